package dev.lockstep.connector.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.protocol.CommandEncoder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches to a connection that Lettuce has opened, and reads their replies in RESP2.
 * Lettuce's own decoder costs several times what the server spends on a short command. What comes
 * while no batch waits, as on a subscription, is left to Lettuce. For the channel's thread.
 */
final class RespChannel extends ChannelInboundHandlerAdapter {
  /** A list that still lacks elements. */
  private record Open(List<@Nullable Object> elements, int size) {}

  private static final int BUFFER = 1 << 16;

  /** The most bytes around a word, or before a command. */
  private static final int FRAME = 15;

  private final Deque<CommandBatch> waiting = new ArrayDeque<>();
  private final Deque<Open> open = new ArrayDeque<>();
  private byte[] buffer = new byte[BUFFER];
  private int start;
  private int end;

  /** The bytes from {@code start} that the next value is known to take. */
  private int needed;

  private long now;

  static void install(ChannelPipeline pipeline) {
    RespChannel wire = new RespChannel();
    pipeline.addBefore(pipeline.context(CommandEncoder.class).name(), null, wire);
    pipeline.addLast(
        new ChannelOutboundHandlerAdapter() {
          @Override
          public void write(ChannelHandlerContext channel, Object message, ChannelPromise promise) {
            if (message instanceof CommandBatch batch) {
              wire.waiting.add(batch);
              var unused = pipeline.context(wire).write(encode(batch.commands()), promise);
            } else {
              var unused = channel.write(message, promise);
            }
          }
        });
  }

  @SuppressWarnings("deprecation") // It takes each character's low byte, which is all there is.
  private static ByteBuf encode(List<String[]> commands) {
    int most = 0;
    for (String[] words : commands) {
      most += FRAME;
      for (String word : words) {
        most += FRAME + word.length();
      }
    }
    byte[] out = new byte[most];
    int at = 0;
    for (String[] words : commands) {
      at = head(out, at, '*', words.length);
      for (String word : words) {
        at = head(out, at, '$', word.length());
        word.getBytes(0, word.length(), out, at);
        at = endLine(out, at + word.length());
      }
    }
    return Unpooled.wrappedBuffer(out, 0, at);
  }

  private static int head(byte[] out, int at, char kind, int number) {
    out[at] = (byte) kind;
    int last = at + 1;
    for (int rest = number; rest >= 10; rest /= 10) {
      last++;
    }
    for (int i = last, rest = number; i > at; i--, rest /= 10) {
      out[i] = (byte) ('0' + rest % 10);
    }
    return endLine(out, last + 1);
  }

  private static int endLine(byte[] out, int at) {
    out[at] = '\r';
    out[at + 1] = '\n';
    return at + 2;
  }

  @Override
  public void channelRead(ChannelHandlerContext channel, Object message) {
    if (waiting.isEmpty()) {
      channel.fireChannelRead(message);
      return;
    }
    ByteBuf bytes = (ByteBuf) message;
    try {
      append(bytes);
    } finally {
      bytes.release();
    }
    now = System.currentTimeMillis();
    while (!waiting.isEmpty() && start < end && end - start >= needed) {
      readValue();
    }
    if (start == end) {
      start = 0;
      end = 0;
      buffer = buffer.length > 64 * BUFFER ? new byte[BUFFER] : buffer;
    }
  }

  private void append(ByteBuf bytes) {
    int more = bytes.readableBytes();
    if (more > buffer.length - end) {
      int room = Math.max(needed + BUFFER, end - start + more);
      byte[] next = room > buffer.length ? new byte[room] : buffer;
      System.arraycopy(buffer, start, next, 0, end - start);
      buffer = next;
      end -= start;
      start = 0;
    }
    bytes.readBytes(buffer, end, more);
    end += more;
  }

  /** Takes one value off the buffer, or notes that more is needed. */
  private void readValue() {
    byte kind = buffer[start];
    if ("$*:+-".indexOf(kind) < 0) {
      throw new IllegalStateException("it does not speak the protocol of Redis");
    }
    int line = start + 1;
    while (line < end && buffer[line] != '\r') {
      line++;
    }
    long number = kind == '+' || kind == '-' ? 0 : number(start + 1, line);
    int body = kind == '$' && number >= 0 ? Math.toIntExact(number + 2) : 0;
    int from = start;
    needed = line + 2 + body - start;
    if (needed > end - start) {
      return;
    }
    start += needed;
    needed = 0;
    switch (kind) {
      case '$' -> add(number < 0 ? null : new String(buffer, line + 2, body - 2, ISO_8859_1), null);
      case ':' -> add(number, null);
      case '+' -> add(new String(buffer, from + 1, line - from - 1, ISO_8859_1), null);
      case '-' -> add(null, new String(buffer, from + 1, line - from - 1, UTF_8));
      default -> {
        if (number > 0) {
          open.push(new Open(new ArrayList<>((int) Math.min(number, BUFFER)), (int) number));
        } else {
          add(number < 0 ? null : List.of(), null);
        }
      }
    }
  }

  private long number(int from, int to) {
    boolean negative = from < to && buffer[from] == '-';
    long value = 0;
    for (int i = negative ? from + 1 : from; i < to; i++) {
      value = value * 10 + buffer[i] - '0';
    }
    return negative ? -value : value;
  }

  private void add(@Nullable Object value, @Nullable String refusal) {
    Open list = open.peek();
    if (list == null) {
      if (waiting.element().answer(value, refusal, now)) {
        waiting.remove();
      }
    } else {
      list.elements().add(value);
      if (list.elements().size() == list.size()) {
        add(open.pop().elements(), null);
      }
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext channel, Throwable failure) {
    if (waiting.isEmpty()) {
      channel.fireExceptionCaught(failure);
    } else {
      waiting.forEach(batch -> batch.completeExceptionally(failure));
      waiting.clear();
      var unused = channel.close();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext channel) {
    waiting.forEach(CommandBatch::cancel);
    waiting.clear();
    channel.fireChannelInactive();
  }
}
