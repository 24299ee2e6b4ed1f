// The real Node beneath the runtime. Only a file that its author serves on their own machine gets to use it.

export interface Machine {
  require(specifier: string): unknown;
  /** Resolves when Node has nothing left to wait for, which is when it would exit. */
  untilIdle(): Promise<void>;
  /** The folder of the site's assets, among which is the Python pack. */
  assets?: string;
}
