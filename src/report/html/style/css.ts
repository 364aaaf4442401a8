/** Prettier formats a template that has this tag as CSS. */
export const css = String.raw;
