/** The options that commands share. */
@NullMarked
package dev.lockstep.cli.option;

import org.jspecify.annotations.NullMarked;
