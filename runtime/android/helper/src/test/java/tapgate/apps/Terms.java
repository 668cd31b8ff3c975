package tapgate.apps;

import android.os.Build;
import android.text.Layout;
import android.text.SpannableString;
import android.text.Spanned;
import android.text.method.LinkMovementMethod;
import android.text.style.ClickableSpan;
import android.view.View;
import android.widget.CheckBox;
import android.widget.LinearLayout;
import android.widget.TextView;
import org.json.JSONObject;

/** Links in a paragraph and in the label of a check box. */
public final class Terms extends App {
  private static final String FIRST_LINE = "Before you go on, please read our privacy";
  private static final String WRAPPED_LINK = "privacy policy";

  private TextView paragraph;
  private CheckBox consent;

  @Override
  View content() {
    paragraph = new TextView(this);
    setLinkedText(
        paragraph,
        FIRST_LINE + " policy and see the help pages if in doubt.",
        WRAPPED_LINK,
        "help pages");
    // The line ends within the link, so the middle of the box around the link is plain text.
    int width = Math.round(paragraph.getPaint().measureText(FIRST_LINE + " p"));
    paragraph.setLayoutParams(new LinearLayout.LayoutParams(width, WRAP));
    consent = new CheckBox(this);
    consent.setMinimumHeight(dp(48));
    // The link lies over the middle of the control.
    setLinkedText(consent, "I agree to the terms and conditions of use", "terms and conditions");
    consent.setLayoutParams(new LinearLayout.LayoutParams(WRAP, WRAP));
    return column(text("Welcome"), paragraph, consent);
  }

  private void setLinkedText(TextView view, String words, String... links) {
    SpannableString text = new SpannableString(words);
    for (String link : links) {
      ClickableSpan span =
          new ClickableSpan() {
            @Override
            public void onClick(View widget) {
              // Or a finger on the link would toggle the box as well.
              widget.cancelPendingInputEvents();
              press(link);
            }
          };
      int start = words.indexOf(link);
      text.setSpan(span, start, start + link.length(), Spanned.SPAN_EXCLUSIVE_EXCLUSIVE);
    }
    view.setText(text);
    view.setMovementMethod(LinkMovementMethod.getInstance());
  }

  @Override
  public JSONObject state() {
    Layout lines = paragraph.getLayout();
    int start = paragraph.getText().toString().indexOf(WRAPPED_LINK);
    boolean wraps =
        lines != null
            && lines.getLineForOffset(start)
                != lines.getLineForOffset(start + WRAPPED_LINK.length() - 1);
    return stateWith(
        "agreed", consent.isChecked(), "link_wraps", wraps, "api", Build.VERSION.SDK_INT);
  }
}
