/** One comparison of whole tables, on a pool of threads, with retries and a cap on its rate. */
@NullMarked
package dev.lockstep.diff;

import org.jspecify.annotations.NullMarked;
