package tapgate.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import android.text.SpannableString;
import android.text.method.LinkMovementMethod;
import android.text.style.ClickableSpan;
import android.view.View;
import android.widget.ArrayAdapter;
import android.widget.Button;
import android.widget.FrameLayout;
import android.widget.ListView;
import android.widget.SeekBar;
import android.widget.TextView;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.Test;
import org.robolectric.annotation.Config;

/** What nodes say beyond their text, and the one action that is not a touch. */
public class NodesTest extends OnForm {
  private static final int SET = 0;
  private static final int NO_SLIDER = 1;
  private static final int REFUSED = 3;

  private final List<String> followed = new CopyOnWriteArrayList<>();

  @Test
  public void drawingOrderFollowsElevationAndSoDoesATouch() {
    change(() -> {
      FrameLayout pile = form.add(new FrameLayout(form));
      addButton(pile, "Raised").setElevation(30);
      addButton(pile, "Later");
    });
    assertTrue(node("Raised").drawingOrder() > node("Later").drawingOrder());
    tap("Later");
    awaitApp("a click", () -> !followed.isEmpty());
    assertEquals(List.of("Raised"), followed);
  }

  @Test
  public void aTransparentViewThatTakesTouchesIsThereWithoutItsWords() {
    change(() -> addButton(form.add(new FrameLayout(form)), "Ghost").setAlpha(0));
    assertFalse(host.tree().has("Ghost"));
    List<Wire.Node> unseen = nodes().stream().filter(node -> node.is(Nodes.UNSEEN)).toList();
    assertEquals(1, unseen.size());
    assertTrue(unseen.get(0).is(Nodes.CLICKABLE));
    host.ask(Operations.TOUCH, true, tapAt(9, unseen.get(0).bounds().get(1) + 9));
    awaitApp("its click", () -> followed.contains("Ghost"));
  }

  @Test
  public void aTransparentViewThatTakesNoneIsLeftOut() {
    change(() -> form.title.setAlpha(0));
    assertFalse(nodes().stream().anyMatch(node -> node.is(Nodes.UNSEEN)));
  }

  @Test
  public void aFieldCarriesItsError() {
    change(() -> form.search.setError("Too short"));
    assertEquals("Too short", node("Search").error());
  }

  @Test
  @Config(sdk = {34, 37})
  public void aNodeCarriesItsState() {
    change(() -> form.title.setStateDescription("Step 2 of 3"));
    assertEquals("Step 2 of 3", node("Sign in").state());
  }

  @Test
  public void aListSaysWhichWayItCanScroll() {
    ListView list = make(() -> form.add(new ListView(form)));
    change(() ->
        list.setAdapter(
            new ArrayAdapter<>(
                form, android.R.layout.simple_list_item_1, Collections.nCopies(9, "Row"))));
    Wire.Node node = nodes().get(node("Row").parent());
    assertTrue(node.is(Nodes.SCROLLS_FORWARD) && node.is(Nodes.SCROLLS_VERTICALLY));
    assertFalse(node.is(Nodes.SCROLLS_BACKWARD) || node.is(Nodes.SCROLLS_SIDEWAYS));
  }

  @Test
  public void aSliderCarriesItsRangeAndTakesAValue() {
    SeekBar slider = make(this::addSlider);
    assertNull(node("Sign in").range());
    assertEquals(new Wire.Range(0, 15, 4, true), node("Volume").range());
    assertEquals(SET, setProgress("Volume", 12));
    assertEquals(12, (int) make(slider::getProgress));
    assertEquals(SET, setProgress("Volume", 12));
    assertEquals(NO_SLIDER, setProgress("Sign in", 3));
  }

  @Test
  public void aDisabledSliderKeepsItsValue() {
    SeekBar slider = make(this::addSlider);
    change(() -> slider.setEnabled(false));
    // Levels differ in whether a disabled slider offers the action.
    assertTrue(List.of(NO_SLIDER, REFUSED).contains(setProgress("Volume", 12)));
    assertEquals(4, (int) make(slider::getProgress));
  }

  @Test
  @Config(sdk = {29, 34, 37})
  public void aTouchOnALinksPlaceFollowsThatLink() {
    change(this::addLinks);
    for (String link : List.of("terms", "privacy policy")) {
      assertEquals("android.text.style.ClickableSpan", node(link).className());
      tap(link);
      awaitApp(link, () -> followed.contains(link));
    }
    assertEquals(List.of("terms", "privacy policy"), followed);
  }

  @Test
  @Config(sdk = 24)
  public void linksAreOnlyTextWhereAndroidGivesNoPlaces() {
    change(this::addLinks);
    assertEquals("android.widget.TextView", node("Read the terms").className());
    assertFalse(host.tree().has("terms"));
  }

  private Button addButton(FrameLayout parent, String text) {
    Button button = new Button(form);
    button.setAllCaps(false);
    button.setStateListAnimator(null);
    button.setText(text);
    button.setOnClickListener(view -> followed.add(text));
    parent.addView(button);
    return button;
  }

  private SeekBar addSlider() {
    SeekBar slider = form.add(new SeekBar(form));
    slider.setContentDescription("Volume");
    slider.setMax(15);
    slider.setProgress(4);
    return slider;
  }

  private int setProgress(String label, float value) {
    return host.ask(
            Operations.SET_PROGRESS,
            true,
            node(label).bounds().toArray(),
            Float.floatToIntBits(value))
        .body
        .get();
  }

  private void addLinks() {
    String words = "Read the terms first,\nand then the privacy policy.";
    SpannableString text = new SpannableString(words);
    for (String link : List.of("terms", "privacy policy")) {
      ClickableSpan span =
          new ClickableSpan() {
            @Override
            public void onClick(View view) {
              followed.add(link);
            }
          };
      text.setSpan(span, words.indexOf(link), words.indexOf(link) + link.length(), 0);
    }
    TextView view = form.add(new TextView(form));
    view.setText(text);
    view.setMovementMethod(LinkMovementMethod.getInstance());
  }
}
