import { type ReactNode, useEffect, useId } from "react";
import css from "./sideband-parts.module.css";
import { Hint, Problem } from "./small.tsx";

/** What ties a control to its label, its hint and its error. */
export interface Control {
  readonly id: string;
  readonly className: string;
  readonly "aria-describedby": string;
  readonly "aria-invalid": boolean;
}

interface Props {
  /** Without one, the control names itself. */
  readonly label?: string;
  readonly hint?: string;
  /** A sentence with the fix. It takes the hint's place. */
  readonly error?: string;
  children(control: Control): ReactNode;
}

/** A form's control. The first one with an error takes the focus. */
export function Field({ label, hint, error, children }: Props): ReactNode {
  const id = useId();
  const note = `${id}-note`;
  useEffect(() => {
    if (error && !document.activeElement?.matches("[aria-invalid=true]"))
      document.getElementById(id)?.focus();
  }, [error]);
  return (
    <>
      {label && <label htmlFor={id}>{label}</label>}
      {children({ id, className: css.field ?? "", "aria-describedby": note, "aria-invalid": Boolean(error) })}
      {error ? <Problem id={note}>{error}</Problem> : hint && <Hint id={note}>{hint}</Hint>}
    </>
  );
}
