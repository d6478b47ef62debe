/** One class for each command. */
@NullMarked
package dev.lockstep.cli.command;

import org.jspecify.annotations.NullMarked;
