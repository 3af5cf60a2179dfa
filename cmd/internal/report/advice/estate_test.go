package advice

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/testenv"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/rules/capacity"
)

// priced is a release that reserves 4 cores at 10 EUR each, and is advised to reserve so many.
func priced(name, environment string, cores float64, risks ...recommend.RiskKind) Release {
	advice := sample(name)
	advice.Namespace = "shop-" + environment
	advice.Reserved.Current.Cores, advice.Reserved.Proposed.Cores = 4, cores
	for _, kind := range risks {
		advice.Containers[0].Risks = append(advice.Containers[0].Risks, recommend.Risk{Kind: kind, Text: "it is at risk"})
	}
	return Release{Report: advice, Chart: "web", Environment: environment, Detail: "chartfit recommend --release " + name, Prices: capacity.Prices{Core: 10, Currency: "EUR"}}
}

func smallEstate() *Estate {
	return &Estate{
		Releases: []Release{
			priced("little", "test", 3), priced("hungry", "prod", 5), priced("throttled", "prod", 1, recommend.RiskThrottling),
			priced("much", "prod", 1), priced("killed", "prod", 4, recommend.RiskOOMKills),
		},
		Unchecked: []report.NoResult{{Release: "broken", Namespace: "shop", Reason: "it does not render", Failed: true}},
		Edited:    []string{"much.yaml"}, Command: "chartfit recommend --write",
		Nodes: &capacity.NodeSaving{Nodes: 6, Before: 5, After: 3},
	}
}

func printedEstate(t *testing.T, format string, estate *Estate) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, format, estate, false); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func requireAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("lacks %q:\n%.3000s", want, text)
		}
	}
}

func namesIn(text string) []string {
	var names []string
	for _, name := range regexp.MustCompile(`\b(killed|throttled|much|little|hungry)\b`).FindAllString(strings.ReplaceAll(text, "much.yaml", ""), -1) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func TestRisksComeFirstThenSavings(t *testing.T) {
	for _, format := range Names() {
		text := printedEstate(t, format, smallEstate())
		if got := strings.Join(namesIn(text), " "); got != "killed throttled much little hungry" {
			t.Errorf("%s has the order %s", format, got)
		}
		if format != "values" && format != "json" {
			requireAll(t, text, "200.00 EUR → 140.00 EUR, which saves 60.00 EUR", "is worth 2 nodes", "shop/broken failed: it does not render", "shop-prod", "50.00 EUR")
		}
	}
}

func TestHelmTestIsNotMissingData(t *testing.T) {
	for isTest, want := range map[bool]string{true: "change", false: "change (1), no data (1)"} {
		release := priced("web", "prod", 3)
		release.Autoscalers = nil
		release.Containers = []recommend.Container{{Row: recommend.Row{Status: recommend.Change}}, {Row: recommend.Row{Status: recommend.NoData, Test: isTest}}}
		if got := newOverviewRow(release, false).Advice; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTopHidesNoRiskAndChangesNoTotal(t *testing.T) {
	estate := smallEstate()
	estate.Top = 1
	text := printedEstate(t, "text", estate)
	if got := strings.Join(namesIn(text), " "); got != "killed throttled much" {
		t.Errorf("shows %s", got)
	}
	requireAll(t, text, "2 more 8 0 0.00 EUR", "saves 60.00 EUR", "chartfit recommend --release killed")
}

func TestCurrenciesAreNotAddedUp(t *testing.T) {
	estate := smallEstate()
	total := func() map[string]any {
		var parsed struct{ Total map[string]any }
		if err := json.Unmarshal([]byte(printedEstate(t, "json", estate)), &parsed); err != nil {
			t.Fatal(err)
		}
		return parsed.Total
	}
	if saving := total()["monthlySaving"]; saving != 60.0 {
		t.Errorf("the total saving is %v", saving)
	}
	estate.Releases[0].Prices.Currency, estate.Releases[1].Prices = "$", capacity.Prices{}
	if saving, given := total()["monthlySaving"]; given {
		t.Errorf("dollars and euros add up to %v", saving)
	}
	requireAll(t, printedEstate(t, "text", estate), "saves $10.00", "saves 60.00 EUR", "leaves out 1 release with no prices")
}

func TestOneReleaseShowsMoney(t *testing.T) {
	estate := &Estate{Releases: []Release{priced("hungry", "prod", 5)}, Single: true, Command: "chartfit recommend web", Edited: []string{"a.yaml"}}
	for _, format := range []string{"text", "markdown", "html"} {
		requireAll(t, printedEstate(t, format, estate), "40.00 EUR → 50.00 EUR, which is 10.00 EUR more")
	}
	requireAll(t, printedEstate(t, "markdown", estate), "`chartfit recommend web`", "Files edited: `a.yaml`")
	requireAll(t, printedEstate(t, "json", estate), `"version": 1, "release": "hungry"`, `"monthlySaving": -10`)
}

func TestMarkdownFitsAPullRequest(t *testing.T) {
	estate := smallEstate()
	for i := range 2000 {
		name := fmt.Sprint("a-release-with-a-long-name-", i)
		estate.Releases = append(estate.Releases, priced(name, fmt.Sprint("environment-", i), 2))
		estate.Edited = append(estate.Edited, name+".yaml")
		estate.Unchecked = append(estate.Unchecked, report.NoResult{Release: name, Reason: strings.Repeat("why ", 500)})
	}
	text := printedEstate(t, "markdown", estate)
	if len(text) > 65536 || strings.Count(text, "<details>") != strings.Count(text, "</details>") {
		t.Errorf("%d bytes, or a release is cut in two", len(text))
	}
	requireAll(t, text, "`chartfit recommend --write`", "`much.yaml`", "and 1971 more", "1805 more", "| Environment | Releases |", "<details>", "The rest did not fit")
}

func TestNamesStayTextInTheOverview(t *testing.T) {
	const name = "<img src=x>\x1b[2J\n::error::x"
	estate := &Estate{Releases: []Release{priced(name, name, 1), priced("b", "", 1)}, Unchecked: []report.NoResult{{Release: name, Reason: name}}}
	if text := printedEstate(t, "text", estate); strings.Contains(text, "\x1b") || strings.Contains(strings.ReplaceAll(text, " ", ""), "\n::") {
		t.Errorf("text has an escape or a command:\n%s", text)
	}
	if text := printedEstate(t, "html", estate); strings.Contains(text, "<img") {
		t.Errorf("HTML has an image:\n%s", text)
	}
	for i, part := range strings.Split(printedEstate(t, "markdown", estate), "```") {
		if isProse := i%2 == 0; isProse && strings.Contains(part, "<img") {
			t.Errorf("Markdown has HTML:\n%s", part)
		}
	}
}

// The page stands in a frame, with its own policy on scripts, and the test's page clicks in it.
const clickingPage = `<iframe src="report.html" onload="
const page = this.contentDocument, seen = [];
const names = () => seen.push([...page.querySelectorAll('#releases a')].filter(a => a.checkVisibility()).map(a => a.text).join(' '));
const saving = page.querySelectorAll('#releases th button')[5];
names();
page.getElementById('more').click(); names();
saving.click(); names();
saving.click(); names();
const filter = page.getElementById('filter');
filter.value = 'shop-test'; filter.dispatchEvent(new Event('input')); names();
page.querySelector('#releases tr:not([hidden]) a').click();
seen.push([...page.querySelectorAll('h1')].filter(h => h.checkVisibility()).map(h => h.textContent));
document.title = seen.join('; ')"></iframe>`

func TestOverviewInABrowser(t *testing.T) {
	chromium, dir, estate := testenv.Program(t, "chromium"), t.TempDir(), smallEstate()
	estate.Top = 1
	for name, text := range map[string]string{"report.html": printedEstate(t, "html", estate), "test.html": clickingPage} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	arguments := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--allow-file-access-from-files", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom", "file://" + dir + "/test.html",
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), chromium, arguments...).Output()
	if err != nil {
		t.Fatal(err)
	}
	requireAll(t, string(dom), "<title>killed throttled much; killed throttled much little hungry; throttled much little killed hungry; "+
		"hungry killed little throttled much; little; Release little in namespace shop-test (test)</title>")
}
