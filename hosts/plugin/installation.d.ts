/** `hosts/src/plugin.rs` writes this module when the plugin is installed. */
export const installation: { executable: string; store: string; wakeLine: string };
