// js-yaml 4 ships no types, and @types/js-yaml lacks its options for limits. This is the part that
// is used.
declare module "js-yaml" {
  export interface Type {
    tag: string;
  }
  export const Type: new (
    tag: string,
    options: {
      kind: "scalar";
      resolve: (text: string) => boolean;
      construct: (text: string) => unknown;
    },
  ) => Type;
  export interface Schema {
    extend(types: { implicit: Type[] }): Schema;
  }
  export const DEFAULT_SCHEMA: Schema;
  export class YAMLException extends Error {
    reason: string;
    /** Both count from 0. */
    mark?: { line: number; column: number };
  }
  export interface NodeState {
    position: number;
    /** Null for an alias, and where there is no node. */
    kind: "scalar" | "sequence" | "mapping" | null;
    result: unknown;
  }
  /** Called before and after each node. What it leaves in `result` is the node's value. */
  export type Listener = (event: "open" | "close", state: NodeState) => void;
  /** With `json`, a repeated key replaces the earlier one. */
  export function load(
    text: string,
    options: { schema: Schema; json: boolean; maxTotalMergeKeys: number; listener: Listener },
  ): unknown;
}
