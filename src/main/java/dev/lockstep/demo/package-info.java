/** The demo, and the embedded servers that it and the tests run on. */
@NullMarked
package dev.lockstep.demo;

import org.jspecify.annotations.NullMarked;
