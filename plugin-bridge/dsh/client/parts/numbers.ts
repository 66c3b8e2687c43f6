/** Nothing unless the text is a whole number within the bounds. Digits typed through an IME count. */
export function wholeNumber(text: string, least = 0, most = Infinity): number | undefined {
  const digits = text.normalize("NFKC").trim();
  const number = Number(digits);
  return /^\d+$/.test(digits) && number >= least && number <= most ? number : undefined;
}
