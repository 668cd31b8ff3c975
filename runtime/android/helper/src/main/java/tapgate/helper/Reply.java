package tapgate.helper;

/** One frame for the host, built whole so that it takes one write. */
final class Reply extends Encoder {
  private static final int DONE = 0;
  private static final int FAILED = 1;
  private static final int ASLEEP = 2;
  private static final int FROZEN = 3;
  private static final int UNABLE = 4;

  private Reply(Request request, int status) {
    reserveInt();
    putInt(request.id);
    putByte(status);
  }

  /** The body is still to be added, and then {@link #finish} called. */
  static Reply done(Request request) {
    return new Reply(request, DONE);
  }

  static Reply failed(Request request, Throwable failure) {
    return explained(request, FAILED, failure);
  }

  static Reply unable(Request request, Throwable failure) {
    return explained(request, UNABLE, failure);
  }

  static Reply asleep(Request request) {
    return new Reply(request, ASLEEP).finish();
  }

  static Reply frozen(Request request) {
    return new Reply(request, FROZEN).finish();
  }

  private static Reply explained(Request request, int status, Throwable failure) {
    Reply reply = new Reply(request, status);
    reply.putString(failure.toString());
    return reply.finish();
  }

  Reply finish() {
    if (size() > Request.LARGEST_FRAME) {
      throw new IllegalStateException("a reply of " + size() + " bytes does not fit a frame");
    }
    setLength(0);
    return this;
  }
}
