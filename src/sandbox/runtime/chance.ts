/** A random draw of at most this size may come out the same twice, so an export must be told of it. */
export const FEW_BYTES = 4;
