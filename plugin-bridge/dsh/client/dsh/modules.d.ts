/** The components that the page supplies, as far as they are used here. */
declare module "@deepseek-ai/dsh-client-ui-primitives" {
  import type { ButtonHTMLAttributes, FC, InputHTMLAttributes, ReactNode } from "react";

  export type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement> & {
    variant?: "primary" | "ghost" | "outline";
    size?: "md" | "sm";
    icon?: ReactNode;
  };
  export type StateDotState = "done" | "warning" | "ongoing" | "error";

  export const Button: FC<ButtonProps>;
  export const DisclosureRow: FC<{
    icon: ReactNode;
    title: string;
    titleClassName?: string;
    open: boolean;
    expandable: boolean;
    expandOnRowClick: boolean;
    keepContentWhenOpen: boolean;
    collapsedContent: ReactNode;
    onToggle(): void;
    children: ReactNode;
  }>;
  export const Input: FC<InputHTMLAttributes<HTMLInputElement> & { icon?: ReactNode }>;
  export const Modal: FC<{
    open: boolean;
    title: string;
    closeLabel: string;
    onClose(): void;
    className?: string;
    contentClassName?: string;
    footer: ReactNode;
    children: ReactNode;
  }>;
  export const StateDot: FC<{ state: StateDotState }>;
  export function writeClipboard(text: string): Promise<boolean>;
}

/** The build gives each class a name of its own. */
declare module "*.module.css" {
  const classes: Readonly<Record<string, string>>;
  export default classes;
}
