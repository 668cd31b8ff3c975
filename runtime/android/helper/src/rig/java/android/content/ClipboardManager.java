package android.content;

/** The rig has no clipboard, so this one lasts as long as the helper. */
public final class ClipboardManager {
  private volatile ClipData clip;

  public ClipData getPrimaryClip() {
    return clip;
  }

  public void setPrimaryClip(ClipData primary) {
    clip = primary;
  }
}
