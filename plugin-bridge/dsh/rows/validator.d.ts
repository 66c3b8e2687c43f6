/** `validator:NAME` is `generated/NAME.schema.json`, which the build compiles to a function. */
declare module "validator:*" {
  const validate: import("ajv").ValidateFunction;
  export default validate;
}
