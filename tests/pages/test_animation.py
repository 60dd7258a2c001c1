"""The animations of traces, as a reader sees them. The text and the table of the same trial say what is true."""

import contextlib
import csv
import html
import io
import math
import re
import subprocess

import pytest
from playwright.sync_api import expect

LAPTOP = {"width": 1366, "height": 650}
OVERTAKING = "le-lann --n 5 --links reordering --trial 35"
MARKUP = "</script><img/src=x><b>"

# Each process moves once, into a state that is not stable.
DEAD_END = f"""title "{MARKUP}"
default schedule = central
default start = zero
var x: 0..2
rule x == 0 -> x := 2
stable all(x == 1)
start zero: x := 0
"""

# The texts that the player writes on the canvas, each with its place as shares of the canvas's width.
TEXTS = """() => {
  const texts = [];
  pen.fillText = (text, x, y) => texts.push({ text: String(text), place: [x / stage.width, y / stage.width] });
  dispatchEvent(new Event("resize"));
  delete pen.fillText;
  dispatchEvent(new Event("resize"));
  return texts;
}"""

# The places of the canvas's pixels that have a colour.
PIXELS = """(colour) => {
  // The browser logs a warning about a canvas that is read often without notice, so this reads a copy.
  const copy = new OffscreenCanvas(stage.width, stage.height).getContext("2d", { willReadFrequently: true });
  copy.drawImage(stage, 0, 0);
  const { data } = copy.getImageData(0, 0, stage.width, stage.height);
  const wanted = [...colour.match(/\\d+/g).map(Number), 255];
  const places = [];
  for (let pixel = 0; pixel < data.length / 4; pixel++) {
    if (wanted.every((value, channel) => data[4 * pixel + channel] === value)) {
      places.push([(pixel % stage.width) / stage.width, Math.floor(pixel / stage.width) / stage.width]);
    }
  }
  return places;
}"""

SEEK = """(slider, time) => {
  slider.value = time;
  slider.dispatchEvent(new Event("input"));
}"""


@pytest.fixture
def animate(selfstab, visit):
    """Opens the animation of a trial in a laptop's window."""

    def open_animation(point, *options, viewport=LAPTOP):
        selfstab(f"trace {point} --out a.html", *options)
        page = visit("a.html", viewport["width"])
        page.set_viewport_size(viewport)
        # The player draws again before the next frame.
        page.evaluate("new Promise(requestAnimationFrame)")
        return page

    return open_animation


@pytest.fixture
def table(selfstab):
    return lambda point: list(csv.DictReader(io.StringIO(selfstab(f"trace {point} --format csv"))))


def seek(page, time):
    page.locator("#position").evaluate(SEEK, time)


def now(page):
    return float(page.input_value("#position"))


def picture(page):
    return page.inner_text("#status"), page.evaluate("stage.toDataURL()")


def centres(page):
    return page.evaluate("state.positions")


def written_in_processes(page):
    texts = page.evaluate(TEXTS)
    return ["".join(t["text"] for t in texts if math.dist(t["place"], centre) < 1e-6) for centre in centres(page)]


def marked_as(page, meaning, style="backgroundColor"):
    """The pixels that have the colour which the key gives to a meaning."""
    sample = page.locator("#key .entry").filter(has_text=re.compile(f"^\\W?{meaning}$")).locator("i")
    return page.evaluate(PIXELS, sample.evaluate(f"(sample) => getComputedStyle(sample).{style}"))


def nearest_processes(page, places):
    positions = centres(page)
    return {min(range(len(positions)), key=lambda process: math.dist(positions[process], place)) for place in places}


def middle(places):
    return [sum(coordinates) / len(places) for coordinates in zip(*places, strict=True)]


def share_of_way(page, message, place):
    sender, receiver = (centres(page)[int(message[end])] for end in ["process", "peer"])
    return math.dist(sender, place) / (math.dist(sender, place) + math.dist(place, receiver))


def time_on_way(message, share):
    return float(message["time"]) + share * (float(message["arrives"]) - float(message["time"]))


def token_messages(events, event="sent"):
    return [line for line in events if line["event"] == event and line["detail"].startswith("Token")]


# What the protocol is about


@pytest.mark.parametrize("protocol", ["raymond", "suzuki-kasami", "singhal", "token-ring"])
def test_the_token_is_shown_where_it_is(animate, table, protocol):
    point = f"{protocol} --n 5 --load low"
    events = table(point)
    page = animate(point)

    for message in token_messages(events)[:3]:
        shares = []
        for share in [0.3, 0.8]:
            seek(page, time_on_way(message, share))
            assert f"token on its way from {message['process']} to {message['peer']}," in page.inner_text("#status")
            shares.append(share_of_way(page, message, middle(marked_as(page, "token"))))
        assert shares[0] < 0.5 < shares[1]

    for entry in [line for line in events if line["detail"] == "inside"][:3]:
        seek(page, float(entry["time"]) + 0.01)
        assert f"token at {entry['process']}," in page.inner_text("#status")
        assert nearest_processes(page, marked_as(page, "token")) == {int(entry["process"])}


@pytest.mark.parametrize("protocol", ["raymond", "suzuki-kasami", "singhal"])
def test_a_token_that_rests_stays_with_its_holder(animate, table, protocol):
    point = f"{protocol} --n 5 --load low"
    left = [line for line in table(point) if line["detail"] == "passive"][2]
    later = float(left["time"]) + 1
    page = animate(point)
    assert "token at 0," in page.inner_text("#status")
    seek(page, later)
    assert f"token at {left['process']}," in page.inner_text("#status")
    assert f"token at {left['process']}," in animate(f"{point} --from {later}").inner_text("#status")


def test_a_token_can_be_lost_duplicated_or_kept_waiting(animate, table):
    point = "token-ring --n 5 --loss 0.1"
    page = animate(point)
    seek(page, float(token_messages(table(point), "lost")[0]["time"]) + 0.75)
    assert "no token" in page.inner_text("#status")
    assert marked_as(page, "token") == []
    assert "Token(0) is lost" in [text["text"] for text in page.evaluate(TEXTS)]
    assert marked_as(page, "lost message", "color")

    page = animate("raymond --n 5 --load low --faults crash:0@0.5")
    assert "token at 0" in page.inner_text("#status")
    seek(page, 0.6)
    assert "no token" in page.inner_text("#status")

    point = "suzuki-kasami --n 5 --duplication 0.1"
    page = animate(point)
    copy = next(line for line in token_messages(table(point)) if line["detail"].endswith("again"))
    seek(page, time_on_way(copy, 0.1))
    assert "2 tokens" in page.inner_text("#status")

    for later in ["", "--from 6.9"]:
        page = animate(f"raymond --n 3 --faults pause:1@3 {later}")
        page.click("#end")
        assert "token waiting for 1" in page.inner_text("#status")
        assert nearest_processes(page, marked_as(page, "token")) == {1}


@pytest.mark.parametrize("point", [OVERTAKING, "bully --n 7", "ghs --n 12", "chang-roberts --n 30"])
def test_each_process_shows_its_id(animate, table, point):
    ids = [line["detail"].removeprefix("has id ") for line in table(point) if line["detail"].startswith("has id")]
    for later in ["", "--from 1"]:
        page = animate(f"{point} {later}")
        assert written_in_processes(page) == ids
        assert "inside a process: its id" in page.inner_text("#key")


def test_a_process_too_small_for_its_id_tells_it_to_the_pointer(animate, table):
    point = "chang-roberts --n 200"
    page = animate(point)
    assert "point at a process for its id" in page.inner_text("#key")
    side = page.locator("#stage").bounding_box()["width"]
    x, y = centres(page)[50]
    page.hover("#stage", position={"x": x * side, "y": y * side})
    assert page.inner_text("#detail") == f"Process 50: {table(point)[50]['detail'].removeprefix('has ')}, candidate"


@pytest.mark.parametrize("variant", ["max-id", "unique-id"])
def test_an_anonymous_process_shows_the_id_that_it_drew(animate, table, variant):
    point = f"itai-rodeh --n 6 --variant {variant}"
    sent = [line["detail"] for line in table(point) if line["event"] == "sent"][:6]
    assert written_in_processes(animate(point)) == [re.search(r"(?:id |Id\()(\d+)", text)[1] for text in sent]


def test_a_process_shows_its_term_or_the_id_that_it_holds(animate, table):
    point = "raft --n 3 --faults crash:leader"
    beat = [line for line in table(point) if line["detail"].startswith("Beat")][-1]
    page = animate(point)
    page.click("#end")
    assert beat["detail"] == f"Beat({written_in_processes(page)[int(beat['process'])]})"

    point = "peterson --n 8"
    takeover = next(line for line in table(point) if line["detail"].startswith("takes over"))
    page = animate(point)
    seek(page, float(takeover["time"]) + 1e-6)
    assert written_in_processes(page)[int(takeover["process"])].split(",")[1] == takeover["detail"].split()[-1]


@pytest.mark.parametrize("point", ["herman --n 9 --variant bit", "herman-reducer --n 9"])
def test_a_ring_shows_its_bits_or_states_and_its_tokens(animate, table, point):
    lines = table(point)
    page = animate(point)
    for time in ["0", "1", "2"]:
        step = [line for line in lines if line["time"] == time]
        holders = {int(line["process"]) for line in step if line["token"] == "1"}
        assert written_in_processes(page) == [line["state"] for line in step]
        assert nearest_processes(page, marked_as(page, "token")) == holders
        page.click("#step")


def test_a_large_ring_shows_its_bits_as_shades(animate):
    page = animate("herman --n 151 --variant bit")
    assert 70 < len(nearest_processes(page, marked_as(page, "bit 1"))) < 80


def test_dijkstras_ring_shows_its_states(animate, selfstab):
    point = "dijkstra --n 9 --states 50"
    states = dict(re.findall(r"(\d+) (?:starts in|takes) state (\d+)", selfstab(f"trace {point}")))
    page = animate(point)
    page.click("#end")
    assert written_in_processes(page) == list(states.values())


def test_a_message_shows_its_kind_and_its_direction(animate, table):
    point = "central-mutex --n 3 --load low"
    page = animate(point)
    sent = [line for line in table(point) if line["event"] == "sent"][:3]
    assert [message["detail"] for message in sent] == ["Request", "Grant", "Release"]
    for message in sent:
        seek(page, time_on_way(message, 0.5))
        assert message["detail"] in [text["text"] for text in page.evaluate(TEXTS)]

    # The arrow is alone in its colour once the texts are left out. It is widest behind its tip.
    page.evaluate("pen.fillText = () => {}")
    for message in sent[1:]:
        seek(page, time_on_way(message, 0.5))
        shares = sorted(share_of_way(page, message, place) for place in marked_as(page, message["detail"]))
        assert 0.4 < shares[0] < shares[-1] < 0.7
        assert shares[len(shares) // 2] > (shares[0] + shares[-1]) / 2


@pytest.mark.parametrize(
    ("point", "marks"),
    [
        (OVERTAKING, ["passive", "candidate", "leader at the violation", "link", "Id", "overtakes", "its number"]),
        ("raft --n 5 --loss 0.2 --faults crash:leader", ["crashed", "its term", "Vote", "lost message", "crash, loss"]),
        ("bully --n 5 --faults partition:leader", ["link that a fault blocks", "false suspicion", "red frame"]),
        ("raymond --n 3 --faults pause:1@3", ["token", "waiting for the", "inside the", "paused", "waits for it"]),
        ("herman --variant bit", ["bit 0", "bit 1", "token"]),
        ("splitter --n 5", ["was the last to act"]),
        ("raft --n 25", ["the links are not drawn"]),
        ("mis --n 16 --corruption 0.05 --censor-at 40", ["enabled", "corrupted", "link", "on the slider: corruption"]),
    ],
)
def test_the_key_explains_the_marks(animate, point, marks):
    key = animate(point).inner_text("#legend")
    assert [mark for mark in marks if mark not in key] == []


def test_processes_without_links_are_not_drawn_as_a_ring(animate):
    assert "link" not in animate("radio --n 8").inner_text("#key")
    assert "link" in animate("itai-rodeh --n 8 --variant volunteer").inner_text("#key")


# Violations


def test_one_id_is_seen_to_overtake_another(animate):
    page = animate(OVERTAKING)
    words = "Id(3) overtakes Id(4) on the link from process 3 to process 4"
    page.click(f"#failure >> text={words}")
    places = {text["text"]: text["place"] for text in page.evaluate(TEXTS)}
    receiver = centres(page)[4]
    assert math.dist(places["Id(3) overtakes"], receiver) < math.dist(places["Id(4) is overtaken"], receiver)
    assert nearest_processes(page, marked_as(page, "message that overtakes or is overtaken")) == {4}

    page.click("#step")
    expect(page.locator("#log .incident")).to_have_text(f"4.216 {words}")
    expect(page.locator("#log div").last).to_have_text("4.216 4 is leader")


@pytest.mark.parametrize(
    ("point", "rivals", "cause"),
    [
        (OVERTAKING, "leader", "overtakes"),
        ("bully --n 5 --faults partition:leader", "leader", "partition:leader"),
        ("lease --n 4 --drift 0.4 --faults pause:leader", "leader", "is paused"),
        ("suzuki-kasami --n 5 --duplication 0.1", "inside", "queued) again"),
    ],
)
def test_a_violation_stands_out_on_the_page_and_on_the_slider(animate, table, point, rivals, cause):
    violation = next(line for line in table(point) if line["event"] == "violation")
    time = float(violation["time"])
    page = animate(point)
    headline = page.locator("#failure button").first
    expect(headline).to_contain_text(violation["detail"])
    expect(page.locator("#failure")).to_contain_text(cause)
    expect(page.locator("#stage")).to_have_css("box-shadow", "none")

    # A click on the slider under the mark goes to the violation.
    mark = page.locator("#marks .failure").bounding_box()
    slider = page.locator("#position").bounding_box()
    page.mouse.click(mark["x"] + mark["width"] / 2, slider["y"] + slider["height"] / 2)
    assert now(page) == pytest.approx(time, abs=0.005 * float(page.get_attribute("#position", "max")))

    headline.click()
    assert now(page) == pytest.approx(time)
    expect(headline).to_have_css("background-color", "rgb(196, 0, 0)")
    expect(page.locator("#stage")).not_to_have_css("box-shadow", "none")
    expect(page.locator("#log .failure")).to_be_in_viewport()
    assert len(nearest_processes(page, marked_as(page, f"{rivals} at the violation", "borderTopColor"))) == 2


def test_playing_stops_at_a_violation_and_can_go_on(animate):
    page = animate(OVERTAKING)
    page.select_option("#speed", "16")
    for time in ["5.152", "5.832"]:
        page.click("#play")
        expect(page.locator("#status")).to_contain_text(f"time {time} of", timeout=15_000)
        expect(page.locator("#play")).to_have_text("Play")


def test_a_sound_run_has_no_alarm(animate):
    expect(animate("le-lann --n 5").locator("#failure, #marks i")).to_have_count(0)


@pytest.mark.parametrize(("state", "failure"), [("2", "Dead end at time 3"), ("x + 3", "Fault of the rules")])
def test_the_failure_of_a_protocol_file_stands_out(selfstab, visit, tmp_path, state, failure):
    (tmp_path / "mine.rules").write_text(DEAD_END.replace("x := 2", f"x := {state}"))
    # A fault of the rules is an error, but the trace is written all the same.
    with contextlib.suppress(subprocess.CalledProcessError):
        selfstab("trace mine.rules --n 3 --out a.html")
    page = visit("a.html")
    page.click(f"#failure >> text={failure}")
    expect(page.locator("#failure")).to_have_class("reached")
    expect(page.locator("#marks .failure")).to_be_visible()


# The page and its controls

POINTS = [
    OVERTAKING,
    "herman --n 31",
    "herman --schedule async",
    "itai-rodeh --schedule async",
    "link-reversal --n 8 --speed 0.2 --travel 9 --faults crash:0@4",
    "paxos --n 5 --loss 0.2 --duplication 0.1 --links reordering --faults partition:leader",
    "suzuki-kasami --n 5 --duplication 0.1",
    "mis --n 64",
]


def test_a_title_and_a_sentence_say_what_is_shown(animate):
    page = animate(OVERTAKING)
    assert page.title() == page.inner_text("h1") == "le-lann --links reordering --n 5, trial 35"
    sentence = "This is one run of le-lann with N = 5, from time 0 to 5.832: Le Lann's election on a one-way ring"
    assert page.inner_text("#about").startswith(sentence)


@pytest.mark.parametrize("point", POINTS)
def test_the_player_fits_a_laptop_and_a_phone(animate, point):
    page = animate(point)
    page.click("#end")
    for part in ["h1", "#about", "#stage", "#controls", "#status", "#legend", "#log", "#log .ending"]:
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("scrollY") == 0
    assert page.locator("#stage").bounding_box()["height"] > 440
    assert page.locator("#legend").evaluate("(key) => key.scrollHeight <= key.clientHeight")

    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#stage").bounding_box()["width"] > 300


@pytest.mark.parametrize("point", POINTS)
def test_the_buttons_step_play_pause_end_and_restart(animate, point):
    page = animate(point, viewport={"width": 360, "height": 640})
    first = picture(page)
    page.click("#step")
    assert picture(page) != first
    page.click("#back")
    assert picture(page) == first

    page.click("#play")
    expect(page.locator("#status")).not_to_have_text(first[0], timeout=15_000)
    page.get_by_role("button", name="Pause").click()
    paused = picture(page)
    page.wait_for_timeout(200)
    assert picture(page) == paused

    page.click("#end")
    assert re.match(r"time (\S+) of \1\b", page.inner_text("#status"))
    expect(page.locator("#step")).to_be_disabled()
    page.click("#restart")
    assert picture(page) == first


@pytest.mark.parametrize("point", ["raft --n 3 --faults crash:leader", "mis --n 30 --schedule async"])
def test_the_slider_is_time(animate, table, point):
    end = float(table(point)[-1]["time"])
    page = animate(point)
    slider = page.locator("#position").bounding_box()
    for share in [0.25, 0.5, 0.75]:
        page.mouse.click(slider["x"] + share * slider["width"], slider["y"] + slider["height"] / 2)
        assert float(page.inner_text("#status").split()[1]) == pytest.approx(share * end, abs=0.01 * end)
    page.mouse.click(slider["x"] + slider["width"] - 1, slider["y"] + slider["height"] / 2)
    expect(page.locator("#step")).to_be_disabled()


@pytest.mark.parametrize(
    ("point", "seconds"),
    [("le-lann --n 5", 60), ("raymond --n 7", 60), ("matching --n 100", 60), ("herman --n 5 --variant bit", 30)],
)
def test_a_run_plays_in_a_minute_unless_it_has_few_steps(animate, point, seconds):
    page = animate(point)
    assert page.locator("#speed option:checked").inner_text() == f"1× ({seconds} s)"
    # The test hands out the frames, four to a second, so that it need not wait for them.
    played = page.evaluate("""() => {
      let drawFrame;
      window.requestAnimationFrame = (callback) => (drawFrame = callback);
      play.click();
      let frames = 0;
      for (; play.textContent === "Pause"; frames++) drawFrame(250 * frames);
      return frames / 4;
    }""")
    assert played == pytest.approx(seconds, abs=1)


@pytest.mark.parametrize("point", ["herman --n 9", "matching --n 20"])
def test_the_keys_control_the_player(animate, point):
    page = animate(point)
    end = float(page.get_attribute("#position", "max"))
    for key, time in [("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1), ("End", end), ("Home", 0)]:
        page.keyboard.press(key)
        assert now(page) == time, key
    for key, speed in [("+", "2"), ("-", "1"), ("-", "0.5")]:
        page.keyboard.press(key)
        assert page.input_value("#speed") == speed
    for label in ["Pause", "Play"]:
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_text(label)
    assert page.evaluate("scrollY") == 0

    # A button that a click has disabled must not swallow the keys.
    page.click("#end")
    page.keyboard.press("Home")
    assert now(page) == 0


def test_form_controls_and_the_browser_keep_their_keys(animate):
    page = animate("matching --n 20")
    page.press("#speed", "End")
    assert (page.input_value("#speed"), now(page)) == ("16", 0)
    page.press("#step", "Space")
    assert (page.inner_text("#play"), now(page)) == ("Play", 1)
    page.keyboard.press("Control+ArrowRight")
    assert now(page) == 1
    page.press("#position", "ArrowRight")
    assert 1 < now(page) < 2


def test_the_player_works_in_a_frame(selfstab, visit, tmp_path):
    selfstab(f"trace {OVERTAKING} --out a.html")
    content = html.escape((tmp_path / "a.html").read_text())
    outer = f'<iframe sandbox="allow-scripts" width=900 height=600 srcdoc="{content}"></iframe>'
    (tmp_path / "outer.html").write_text(outer)
    frame = visit("outer.html").frame_locator("iframe")
    frame.locator("#end").click()
    expect(frame.locator("#log .failure")).to_be_in_viewport()


# Users' text


def test_users_text_stays_text(animate, title, tmp_path):
    (tmp_path / "graph.txt").write_text(f"a b\nb {MARKUP}\n{MARKUP} a\n")
    page = animate("flood-max --topology graph.txt", "--title", title)
    assert page.title() == page.inner_text("h1") == title
    assert f"is {MARKUP} in the graph file" in page.inner_text("#log")
    expect(page.locator("img, main b")).to_have_count(0)

    (tmp_path / "mine.rules").write_text(DEAD_END)
    page = animate("mine.rules --n 3")
    assert page.inner_text("#about").endswith(f": {MARKUP}.")
    expect(page.locator("img, #about *")).to_have_count(0)


def test_the_lines_that_a_fault_quotes_stay_text(selfstab, visit, tmp_path):
    (tmp_path / "mine.rules").write_text(DEAD_END.replace("x := 2", f"x := x + 3 # {MARKUP}"))
    with pytest.raises(subprocess.CalledProcessError):
        selfstab("trace mine.rules --n 3 --out a.html")
    page = visit("a.html", 360)
    assert MARKUP in page.inner_text("#failure")
    expect(page.locator("img")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_messages_of_a_users_protocol_stay_text(selfstab, visit, tmp_path):
    """Only a protocol in Rust can choose such words, so they are put into the data of a page."""
    selfstab("trace central-mutex --n 3 --out a.html")
    file = tmp_path / "a.html"
    file.write_text(file.read_text().replace("Grant", f"Grant({html.escape(MARKUP)})"))
    page = visit("a.html")
    page.click("#end")
    assert f"Grant({MARKUP})" in page.inner_text("#log")
    expect(page.locator("img, main b")).to_have_count(0)
