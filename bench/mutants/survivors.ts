// Why a mutant that no check catches cannot be seen from outside. Model-labelled, from each diff and the code around it.
// A survivor that is not listed here counts as missed.
export const UNSEEN = {};
