package tapgate.phone;

/** Places windows, and tells each its frame and its insets in the way that the API level has. */
interface Frames {
  WindowState.Placement place(WindowState window, boolean keyboard);

  /** Fills in the out-parameters of {@code addToDisplay}. */
  void answerAdd(WindowState window, Calls.Arguments out);

  /** Fills in the out-parameters of {@code relayout}. */
  void answerRelayout(WindowState window, Calls.Arguments out);

  void sendResized(WindowState window);
}
