import { BASE } from "./base.js";
import { HEADER } from "./header.js";
import { MATRIX } from "./matrix.js";
import { RECORDS } from "./records.js";
import { ROWS } from "./rows.js";

export const STYLE = [BASE, HEADER, ROWS, RECORDS, MATRIX].join("");
