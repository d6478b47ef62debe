/** The server of the Model Context Protocol, through which coding agents ask for verdicts. */
@NullMarked
package dev.lockstep.cli.mcp;

import org.jspecify.annotations.NullMarked;
