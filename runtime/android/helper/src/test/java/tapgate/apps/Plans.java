package tapgate.apps;

import android.view.View;
import android.view.ViewGroup;
import android.widget.Button;
import com.android.internal.widget.PagerAdapter;
import com.android.internal.widget.ViewPager;
import java.util.List;
import org.json.JSONObject;

/** A pager. The pages beside the one on show exist too, and have a button of the same name. */
public final class Plans extends App {
  private static final List<String> PLANS = List.of("Basic", "Family", "Student", "Business");

  private ViewPager pager;

  @Override
  View content() {
    pager = new ViewPager(this);
    pager.setAdapter(new Pages());
    return stack(pager);
  }

  @Override
  public JSONObject state() {
    return stateWith("page", PLANS.get(pager.getCurrentItem()));
  }

  private final class Pages extends PagerAdapter {
    @Override
    public int getCount() {
      return PLANS.size();
    }

    @Override
    public Object instantiateItem(ViewGroup container, int position) {
      String plan = PLANS.get(position);
      Button choose = button("Choose");
      choose.setOnClickListener(view -> press("Choose " + plan));
      View page = column(text(plan + " plan"), choose);
      container.addView(page);
      return page;
    }

    @Override
    public void destroyItem(ViewGroup container, int position, Object page) {
      container.removeView((View) page);
    }

    @Override
    public boolean isViewFromObject(View view, Object page) {
      return view == page;
    }
  }
}
