export { trimMessage as abridged } from "./trim-message.js";
