/** The config file, read and validated. */
@NullMarked
package dev.lockstep.config;

import org.jspecify.annotations.NullMarked;
