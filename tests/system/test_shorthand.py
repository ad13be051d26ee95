"""English shorthand is spelt out for a pretrained model, and the words that only look like it are not."""

import pytest

from mtkit.system.reading.shorthand import spelt_shorthand
from mtkit.text.spans import edited


@pytest.mark.parametrize(("short", "spelt"), [
    ("W/o breakfast, w/ tea, b/c it is late", "Without breakfast, with tea, because it is late"),
    ("Price excl. VAT and incl delivery", "Price excluding VAT and including delivery"),
    ("We drove 300 mi. Then 1 mi. more.", "We drove 300 miles. Then 1 mile more."),
    ("He is 5ft 11in tall.", "He is 5 feet 11 inches tall."),
    ("It has 1,000 sq. ft., or 111 sq yds.", "It has 1,000 square feet, or 111 square yards."),
    ("A sheet of 8.5x11 in.", "A sheet of 8.5x11 inches."),
    ("It is 2 in wide and ½ in. thick.", "It is 2 inches wide and ½ inch thick."),
    ("For 6 mos or 2 wks", "For 6 months or 2 weeks"),
    ("At most 8/day, for $50k/yr or 9.99/mo.", "At most 8 per day, for $50k per year or 9.99 per month."),
    ("Open Mon.-Thurs. and Sat/Sun.", "Open Monday-Thursday and Saturday/Sunday."),
    ("It ends on Tue., Jan. 5.", "It ends on Tuesday, Jan. 5."),
    ("We meet on Wed. or next Thu.", "We meet on Wednesday or next Thursday."),
    ("No. of guests, and the no. of beds", "Number of guests, and the number of beds"),
    ("The govt. dept. wrote to the Dept.", "The government department wrote to the Department."),
    ("It fell to minus 20 from 10 minus 5.", "It fell to -20 from 10 minus 5."),
    ("It is - $40, or at – 3.5%.", "It is -$40, or at -3.5%."),
    ("The price is TBD.", "The price is to be determined."),
    ("Open Sat. 10am to 4pm", "Open Saturday 10am to 4pm"),
    ("Half past ten, or a quarter-past 12 o'clock", "10:30, or 12:15"),
    ("It's quarter to one, so come at a quarter to nine.", "It's 12:45, so come at 8:45."),
])
def test_what_is_spelt_out(short, spelt):
    assert edited(short, sorted(spelt_shorthand(short))) == spelt


@pytest.mark.parametrize("text", [
    "He came 2 in high school, 5 in long jump, and 1 in 10 failed.", "We let 5 in.", "A 2in1 at 5 mi/h, 5 mg/day",
    "logs/2020/day/a", "VAT incl.", "See a/w/o b",
    "The Sun, 5 May 2020", "Baltimore Sun, 5 May", "Thu is on Mon Ami.", "Model B2 mi",
    "What he said was - 3 people left.", "Tea - $4", "The TBD Club",
    "A torque of 25 ft lbs", "no. of course not", "See dept.html or hr/dept/a",
    "It fell by a quarter to nine million.", "It was a quarter to 2.5 times as much.", "He was half past twenty.",
])
def test_what_only_looks_like_shorthand(text):
    assert not list(spelt_shorthand(text))
