package tapgate.apps;

import android.view.View;

/**
 * A clickable view of a seeded layout, and the label that it is tapped by.
 *
 * @param labelled the view that carries the label: the clickable view, or a caption inside it
 */
record Target(String label, View view, View labelled) {}
