"""Work the explorer in a browser, and compare what it shows with the study."""

import json
import re
from itertools import product

import numpy as np
import pytest

import pcastab
from pcastab_book.explorer import fragment
from pcastab_book.explorer.fragment import explorer_html, rows_needed

GRID = {"structure": ["cs", "ar1"], "p": [3, 6], "rho": [0.1, 0.5], "n": [30, 100, 500]}
LIMIT = np.degrees(np.arccos(0.95))


def simulate(**settings):
    return pcastab.simulate(**{"replicates": 400, "n_jobs": 1} | settings)


@pytest.fixture(scope="module")
def study():
    return simulate(**GRID)


@pytest.fixture
def show(browser, tmp_path):
    """Open studies from a file. The page may neither fail nor ask for anything else."""
    context = browser.new_context(reduced_motion="reduce")
    page, trouble = context.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda ask: ask.url.startswith(tmp_path.as_uri()) or trouble.append(ask.url))

    def open_page(*studies):
        file = tmp_path / "page.html"
        head = '<!doctype html><meta charset="utf-8">'
        file.write_text(head + "".join(map(explorer_html, studies)), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_page
    context.close()
    assert not trouble


def readings(page):
    return page.evaluate("""Object.fromEntries(
        [...document.querySelectorAll('[data-show]')].map(e => [e.dataset.show, e.textContent]))""")


def numbers(text):
    return [float(number) for number in re.findall(r"\d+\.?\d*", text)]


def tab_to(page, name):
    for _ in range(12):
        if page.evaluate("document.activeElement.name ?? null") == name:
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {name!r}")


def attribute(page, selector, name):
    return np.array(
        page.eval_on_selector_all(selector, "(all, a) => all.map(e => e.getAttribute(a))", name)
    )


def test_every_cell_reached_by_keyboard_shows_the_summary(show, study):
    page = show(study)
    summary = study.summary().set_index([*study.cells.columns, "component"])
    levels = {
        "population": ["normal", "vale-maurelli"],
        "structure": GRID["structure"],
        "component": [1, 2],
        **{name: GRID[name] for name in ("p", "rho", "n")},
    }
    now = {"population": 0, "structure": 1, "component": 0, "p": 1, "rho": 1, "n": 1}
    for places in product(*(range(len(values)) for values in levels.values())):
        for name, place in zip(levels, places, strict=True):
            for _ in range(abs(place - now[name])):
                tab_to(page, name)
                page.keyboard.press("ArrowRight" if place > now[name] else "ArrowLeft")
            now[name] = place
        row = summary.loc[tuple(levels[name][now[name]] for name in summary.index.names)]
        shown = readings(page)
        assert numbers(" ".join(shown[name] for name in ("p_stable", "mcse", "interval"))) == (
            pytest.approx(
                [row.p_stable, row.mcse, 95, row.p_stable_low, row.p_stable_high], abs=5.1e-4
            )
        )
        assert numbers(shown["median_angle"]) == pytest.approx([row.median_angle], abs=0.051)
        assert numbers(shown["remark"])[-1] == pytest.approx(100 * row.p_pass, abs=0.051)
        assert ("tied" in shown["remark"]) == (not row.identified)
        assert (shown["rows"] == "no finite n") == (not row.identified)
        assert shown["p_stable"] in shown["spoken"]


def test_charts_draw_the_replicates(show, study):
    page = show(study)
    series = study.select(population="normal", structure="ar1", p=6, rho=0.5)
    angles = series.select(n=100).replicates()["angle1"].to_numpy()

    heights = attribute(page, "[data-chart=histogram] .bar", "height").astype(float)
    green = attribute(page, "[data-chart=histogram] .bar.good", "height").astype(float)
    edges = np.r_[np.linspace(0, LIMIT, 10), np.linspace(LIMIT, 90, 37)[1:]]
    shares = np.histogram(angles, edges)[0] / len(angles)
    assert heights / heights.sum() == pytest.approx(shares, abs=0.002)
    assert green.sum() / heights.sum() == pytest.approx((angles <= LIMIT).mean(), abs=0.005)

    rays = [numbers(style)[-1] for style in attribute(page, ".ray", "style")]
    ranks = [(angles <= ray).mean() for ray in rays]
    assert ranks == pytest.approx(np.arange(0.025, 1, 0.05), abs=0.015)

    rules = [numbers(d)[1] for d in attribute(page, "[data-chart=curve] .grid", "d")]
    dots = attribute(page, ".dot", "cy").astype(float)
    expected = series.summary().query("component == 1")["p_stable"]
    assert (dots - rules[0]) / (rules[-1] - rules[0]) == pytest.approx(expected, abs=1e-4)

    spectrum = attribute(page, "[data-chart=spectrum] .bar", "height").astype(float)
    values = np.linalg.eigvalsh(pcastab.covariance("ar1", 6, 0.5))[::-1]
    assert spectrum / spectrum[0] == pytest.approx(values / values[0], abs=1e-3)


def test_a_comparison_stays_while_the_setting_changes(show, study):
    page = show(study)
    before = readings(page)
    page.get_by_role("button", name="Keep for comparison").press("Enter")
    page.locator(".target[data-n='30']").click()
    after = readings(page)
    assert after["setting"].endswith("n = 30")
    assert after["kept"] == f"Dashed: {before['setting']}. P(stable) = {before['p_stable']}."
    assert page.locator(".kept").count() == 2
    page.get_by_role("button", name="Clear comparison").press("Space")
    assert page.locator(".kept").count() == 0


def test_the_view_survives_reload_back_and_being_sent(show, study, tmp_path):
    page = show(study)
    page.get_by_role("button", name="Keep for comparison").click()
    page.get_by_label("Vale–Maurelli").check()
    page.get_by_role("slider", name="Rows, n").press("End")
    page.wait_for_url(re.compile(r"\?population=vale-maurelli&.*&n=500&kept_population=normal"))
    chosen, address = readings(page) | {"spoken": ""}, page.url
    assert chosen["setting"] == "Vale–Maurelli, AR(1), PC1, p = 6, ρ = 0.5, n = 500"
    (tmp_path / "other.html").write_text("Elsewhere")

    def away_and(come_back):
        page.goto((tmp_path / "other.html").as_uri())
        come_back()

    for step in (
        page.reload,
        lambda: away_and(page.go_back),
        lambda: away_and(lambda: page.goto(address)),
    ):
        step()
        assert readings(page) == chosen
        assert page.get_by_label("Vale–Maurelli").is_checked()
        assert page.get_by_role("slider", name="Rows, n").input_value() == "2"


def test_an_address_from_another_grid_gives_the_nearest_view(show, study):
    page = show(study)
    page.goto(f"{page.url}?population=t&structure=cs&p=many&rho=0.2&n=9999&component=Infinity")
    assert readings(page)["setting"] == "Normal, CS, PC1, p = 6, ρ = 0.1, n = 500"


def test_a_focused_control_asks_jupyterlab_to_leave_its_keys_alone(show, study):
    slider = show(study).get_by_role("slider", name="Rows, n")
    slider.click()
    assert slider.get_attribute("data-lm-suppress-shortcuts") == "true"


def test_a_screen_reader_gets_names_and_values(show, study):
    page = show(study)
    assert page.get_by_role("status").text_content() == ""
    assert page.get_by_role("group", name="Structure").get_by_label("AR(1)").is_checked()
    slider = page.get_by_role("slider", name="Rows, n")
    slider.press("End")
    assert slider.get_attribute("aria-valuetext") == "500"
    assert readings(page)["p_stable"] in page.get_by_role("status").text_content()
    assert page.get_by_role("img", name=re.compile(r"\d")).count() == 4


def test_phone_dark_theme_and_print(show, study):
    page = show(study)
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    def brightness():
        ink = page.evaluate("getComputedStyle(document.querySelector('.explorer')).color")
        return np.mean(numbers(ink))

    assert brightness() < 60
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert brightness() > 200
    page.emulate_media(media="print")
    assert brightness() < 60
    assert page.get_by_role("slider").count() == 0
    assert page.get_by_text("Normal, AR(1), PC1, p = 6, ρ = 0.5, n = 100").is_visible()


def test_one_cell_with_more_variables_than_rows(show):
    one = simulate(population="t", structure="toeplitz", p=12, rho=-0.2, n=5, min_cosine=0.9)
    page = show(one)
    shown = readings(page)
    assert shown["setting"] == "Multivariate t, Toeplitz, PC1, p = 12, ρ = −0.2, n = 5"
    assert float(shown["p_stable"]) == pytest.approx(one.summary()["p_stable"][0], abs=5.1e-4)
    assert shown["zone"] == "stable up to 25.8°"


def test_own_matrices_keep_their_names_as_text_and_bring_their_p(show):
    name = '</script><b id="x">$a$ & "é"</b>'
    own = simulate(population="normal", structure={name: np.diag([4, 1]), "t": np.eye(3)}, n=30)
    page = show(own)
    page.get_by_label("PC2").check()
    assert readings(page)["setting"] == f"Normal, {name}, PC2, p = 2, n = 30"
    assert "ratio" not in readings(page)["remark"]  # the last component has none
    assert page.locator("#x").count() == 0
    assert not page.get_by_text("Correlation, ρ").is_visible()
    page.get_by_label("t", exact=True).check()
    assert readings(page)["setting"] == "Normal, t, PC2, p = 3, n = 30"


def test_two_explorers_on_a_page_are_independent(show, study):
    page = show(study.select(p=3), study.select(p=6))
    page.get_by_label("PC2").first.check()
    first, second = page.locator(".setting").all_text_contents()
    assert "PC2, p = 3" in first
    assert "PC1, p = 6" in second


def series_with(p_stable, **settings):
    one = simulate(
        **{"population": "normal", "structure": "ar1", "p": 3, "rho": 0.1, "n": [30, 50, 100]}
        | settings
    )
    first = one.summary().query("component == 1").assign(p_stable=p_stable)
    return first.to_dict("records"), one.design


@pytest.mark.parametrize(
    ("p_stable", "settings", "expected"),
    [
        ([0.95, 0.99, 1], {}, "30 or fewer"),
        ([0.9, 0.96, 1], {}, "30 to 50"),
        ([0.96, 0.94, 0.97], {}, "50 to 100"),
        ([0.5, 0.6, 0.7], {"rho": 0.9}, "over 100"),  # theory says fewer, and is overruled
        ([0.5, 0.6, 0.7], {"population": "t", "df": 4}, "over 100"),
    ],
)
def test_rows_needed_from_the_simulation(p_stable, settings, expected):
    assert rows_needed(*series_with(p_stable, **settings)) == (expected, "from the simulation")


@pytest.mark.parametrize("population", ["normal", "vale-maurelli"])
@pytest.mark.parametrize("matrix", ["covariance", "correlation"])
def test_the_rows_that_theory_asks_for_give_roughly_95_per_cent(population, matrix):
    cell = {"population": population, "matrix": matrix, "structure": "ar1", "p": 6, "rho": 0.3}
    words, source = rows_needed(*series_with([0, 0, 0], **cell))
    assert source.startswith("from first-order theory")
    assert source.endswith("often too few") == (matrix == "correlation")
    n = int(words.removeprefix("about ").replace(",", ""))
    reached = simulate(**cell, n=n, replicates=2000).summary()["p_stable"][0]
    assert (0.94 if matrix == "covariance" else 0.9) < reached < 0.975


def test_a_large_grid_is_thinned_and_says_so(study, monkeypatch):
    monkeypatch.setattr(fragment, "MAX_CELLS", 32)
    found = json.loads(re.search(r'application/json">(.*?)</script>', explorer_html(study))[1])
    assert "32 of the 48 cells" in found["about"]
    assert {cell[0] for series in found["series"] for cell in series["cells"]} == {30, 500}


def test_the_heaviest_kind_of_grid_stays_under_3_mb():
    # One n repeats the most text, and wide, odd angles fill the most bars.
    rho = np.linspace(0.011, 0.21, 50).tolist()
    heavy = simulate(population="normal", structure="ar1", p=6, rho=rho, n=10, replicates=997)
    bare = len(explorer_html(heavy.select(rho=rho[0])).encode())
    a_cell = (len(explorer_html(heavy).encode()) - bare) / 49
    assert bare + a_cell * fragment.MAX_CELLS < 3_000_000


def test_an_empty_study_is_refused(study):
    with pytest.raises(ValueError, match="no cells"):
        explorer_html(study.having(p=99))


def test_own_functions_show_under_their_own_names_without_undefined_samples(show):
    def gappy(rng, cov, n):
        rows = rng.multivariate_normal(np.zeros(len(cov)), cov, n, method="cholesky")
        return rows * (np.nan if n == 30 or rng.random() < 0.5 else 1)

    def graded(p):
        return np.diag(np.arange(p, 0.0, -1))

    study = simulate(
        population={"<b>$t$": gappy, "normal": "normal"},
        structure={"cs": graded, "ar1": "ar1"},
        p=4,
        rho=0.5,
        n=[30, 100],
        components=3,
    )
    page = show(study)
    page.get_by_label("cs", exact=True).check(force=True)
    page.get_by_label("PC3").check(force=True)
    shown = readings(page)
    assert shown["setting"] == "<b>$t$, cs, PC3, p = 4, n = 100"
    row = study.select(population="<b>$t$", structure="cs", n=100).summary().iloc[2]
    assert float(shown["p_stable"]) == pytest.approx(row.p_stable, abs=5.1e-4)
    assert shown["rows"] == "over 100" and "no result" in shown["about"]


def test_a_study_with_further_factors_is_refused():
    study = simulate(**GRID, matrix=["covariance", "correlation"], replicates=10)
    with pytest.raises(ValueError, match="no control for `matrix`"):
        explorer_html(study)
