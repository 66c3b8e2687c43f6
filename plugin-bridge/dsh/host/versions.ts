/** The versions of DSH that Sideband has been run on. */
const TESTED = "0.2.1-rc.2 and 0.1.0-rc.8";

/** Why Sideband does nothing on this DSH, as a whole answer for the user. */
export function turnedOff(cause: string, remedy = "Update Sideband, or use one of those."): Error {
  return new Error(
    `Sideband is off: ${cause}.\nIt works on the web profile of DSH ${TESTED}. ${remedy} Capsules that wait are kept.`,
  );
}
