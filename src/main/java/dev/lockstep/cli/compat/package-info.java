/** Other tools' flags and files. */
@NullMarked
package dev.lockstep.cli.compat;

import org.jspecify.annotations.NullMarked;
