/** How the engine names a Session. */
export function sessionAddress(id: string): string {
  return `session:${id}`;
}
