import * as z from "zod";

export const jsonSchema = (schema) =>
  `${JSON.stringify(z.toJSONSchema(schema, { io: "input" }), null, 2)}\n`;
