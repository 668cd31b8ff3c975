package tapgate.apps;

import android.text.TextWatcher;

/** A text watcher that needs only the finished text. */
interface AfterEdit extends TextWatcher {
  @Override
  default void beforeTextChanged(CharSequence text, int start, int count, int after) {}

  @Override
  default void onTextChanged(CharSequence text, int start, int before, int count) {}
}
