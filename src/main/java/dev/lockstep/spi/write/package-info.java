/** What a store offers to those who write it: repairs, result tables and loads. */
@NullMarked
package dev.lockstep.spi.write;

import org.jspecify.annotations.NullMarked;
