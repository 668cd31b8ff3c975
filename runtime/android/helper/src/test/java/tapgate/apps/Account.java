package tapgate.apps;

import android.text.Editable;
import android.text.InputType;
import android.view.Gravity;
import android.view.View;
import android.view.WindowManager;
import android.widget.EditText;
import org.json.JSONObject;

/** A form whose fields are named only by the captions above them. */
public final class Account extends App {
  private EditText name;
  private EditText phone;
  private EditText password;
  private EditText email;

  @Override
  View content() {
    // The page keeps its size, so the keyboard comes to lie over the button.
    getWindow()
        .setSoftInputMode(
            WindowManager.LayoutParams.SOFT_INPUT_ADJUST_NOTHING
                | WindowManager.LayoutParams.SOFT_INPUT_STATE_HIDDEN);
    name = field(InputType.TYPE_CLASS_TEXT);
    phone = field(InputType.TYPE_CLASS_PHONE);
    phone.addTextChangedListener((AfterEdit) this::applyMask);
    password = field(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD);
    email = field(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_EMAIL_ADDRESS);
    View form =
        column(
            text("Full name"),
            name,
            text("Phone"),
            phone,
            text("Password"),
            password,
            text("Email"),
            email);
    return stack(form, placed(button("Register", this::validate), FILL, WRAP, Gravity.BOTTOM));
  }

  private EditText field(int inputType) {
    EditText field = new EditText(this);
    field.setInputType(inputType);
    return field;
  }

  private void applyMask(Editable text) {
    String digits = text.toString().replaceAll("\\D", "");
    StringBuilder masked = new StringBuilder();
    int used = 0;
    for (char place : "(###) ###-####".toCharArray()) {
      if (used < digits.length()) {
        masked.append(place == '#' ? digits.charAt(used++) : place);
      }
    }
    if (!masked.toString().contentEquals(text)) {
      text.replace(0, text.length(), masked);
    }
  }

  private void validate() {
    email.setError(email.getText().toString().contains("@") ? null : "That is no address");
  }

  @Override
  public JSONObject state() {
    return stateWith(
        "name",
        name.getText().toString(),
        "phone",
        phone.getText().toString(),
        "password",
        password.getText().toString(),
        "email",
        email.getText().toString(),
        "error",
        email.getError() != null);
  }
}
