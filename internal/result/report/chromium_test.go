package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"allpairs/internal/test/testbed"
)

// A browser is one tab of headless Chromium, driven by the DevTools protocol over a pipe.
type browser struct {
	t         testing.TB
	to        *os.File
	from      *os.File
	replies   *bufio.Reader
	calls     int
	session   string
	downloads string
	seen      map[string]bool // events
}

type message struct {
	ID     int             `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

func newBrowser(t testing.TB) *browser {
	cmd := testbed.Command(t, testbed.Need(t, "chromium"), "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
		"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "about:blank")
	commands, to, err := os.Pipe()
	check(t, err)
	from, replies, err := os.Pipe()
	check(t, err)
	cmd.ExtraFiles = []*os.File{commands, replies}
	cmd.Stderr = io.Discard // through a pipe, so that Wait waits for its children too
	check(t, cmd.Start())
	commands.Close()
	replies.Close()
	b := &browser{t: t, to: to, from: from, replies: bufio.NewReader(from), downloads: t.TempDir(), seen: map[string]bool{}}
	t.Cleanup(func() {
		to.Close()
		cmd.Wait()
		from.Close()
	})

	var tab struct{ TargetID, SessionID string }
	b.call("Browser.setDownloadBehavior", &tab, `{"behavior": "allow", "downloadPath": %s, "eventsEnabled": true}`, quoted(b.downloads))
	b.call("Target.createTarget", &tab, `{"url": "about:blank"}`)
	b.call("Target.attachToTarget", &tab, `{"targetId": %q, "flatten": true}`, tab.TargetID)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", &tab, `{}`)
	}
	b.call("Emulation.setDeviceMetricsOverride", &tab, `{"width": 1280, "height": 2400, "deviceScaleFactor": 1, "mobile": false}`)
	return b
}

func quoted(text string) []byte {
	b, _ := json.Marshal(text) // a string always has a form
	return b
}

// next reads a message. Any error in a page, and any use of the network, fails the test.
func (b *browser) next() (m message) {
	b.t.Helper()
	check(b.t, b.from.SetReadDeadline(time.Now().Add(3*time.Minute)))
	text, err := b.replies.ReadBytes(0)
	check(b.t, err)
	check(b.t, json.Unmarshal(text[:len(text)-1], &m))
	var event struct {
		Request struct{ URL string }
		State   string
	}
	json.Unmarshal(m.Params, &event) // most messages have neither
	b.seen[m.Method+event.State] = true
	switch scheme, _, _ := strings.Cut(event.Request.URL, ":"); {
	case m.Method == "Runtime.exceptionThrown", m.Method == "Log.entryAdded", m.Method == "Page.javascriptDialogOpening":
		b.t.Fatalf("%s: %.1000s", m.Method, m.Params)
	case scheme != "" && scheme != "file" && scheme != "data":
		b.t.Fatalf("the page asked for %s", event.Request.URL)
	}
	return m
}

func (b *browser) call(method string, result any, params string, args ...any) {
	b.t.Helper()
	b.calls++
	_, err := fmt.Fprintf(b.to, `{"id": %d, "sessionId": %q, "method": %q, "params": %s}`+"\x00", b.calls, b.session, method, fmt.Sprintf(params, args...))
	check(b.t, err)
	m := b.next()
	for m.ID != b.calls {
		m = b.next()
	}
	if m.Error != nil {
		b.t.Fatalf("%s: %s", method, m.Error)
	}
	check(b.t, json.Unmarshal(m.Result, result))
}

// await does something, and waits for the event that ends it.
func (b *browser) await(event string, do func()) {
	b.t.Helper()
	clear(b.seen)
	for do(); !b.seen[event]; {
		b.next()
	}
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.await("Page.loadEventFired", func() { b.call("Page.navigate", &struct{}{}, `{"url": %s}`, quoted("file://"+path)) })
}

// eval returns the value of an expression in the page.
func eval[T any](b *browser, expression string) T {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value T }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", &reply, `{"expression": %s, "returnByValue": true}`, quoted(expression))
	if reply.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value
}

func (b *browser) texts(selector string) []string {
	b.t.Helper()
	return eval[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector))
}

// mouse sends an event at a place in an element, given as shares of its width and height.
func (b *browser) mouse(event, selector string, x, y float64) {
	b.t.Helper()
	box := eval[struct{ X, Y, Width, Height float64 }](b, fmt.Sprintf(
		`(e => (e.scrollIntoView({block: "nearest"}), e.getBoundingClientRect().toJSON()))(document.querySelector(%q))`, selector))
	b.call("Input.dispatchMouseEvent", &struct{}{}, `{"type": %q, "x": %f, "y": %f, "button": "left", "clickCount": 1}`,
		event, box.X+x*box.Width, box.Y+y*box.Height)
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.mouse("mousePressed", selector, 0.5, 0.5)
	b.mouse("mouseReleased", selector, 0.5, 0.5)
}

// choose picks an option of a menu by its text.
func (b *browser) choose(menu, option string) {
	b.t.Helper()
	if !eval[bool](b, fmt.Sprintf(`(m => m.checkVisibility() && (m.value = %s) === m.value && m.dispatchEvent(new Event("change")))(document.querySelector(%q))`, quoted(option), menu)) {
		b.t.Fatalf("%s does not offer %q", menu, option)
	}
}

// enter replaces the text of an input.
func (b *browser) enter(input, text string) {
	b.t.Helper()
	b.click(input)
	eval[struct{}](b, `document.activeElement.select()`)
	b.call("Input.insertText", &struct{}{}, `{"text": %s}`, quoted(text))
}

// download clicks a button, and returns the path of the file that arrives.
func (b *browser) download(button, name string) string {
	b.await("Browser.downloadProgresscompleted", func() { b.click(button) })
	return filepath.Join(b.downloads, name)
}

// table returns the rows of a table's body, with | between the cells.
func (b *browser) table(selector string) []string {
	b.t.Helper()
	return eval[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(row => [...row.cells].map(cell => cell.textContent).join("|"))`, selector+" tbody tr"))
}

// point returns the lines of the tip at a place in an element.
func (b *browser) point(selector string, x, y float64) []string {
	b.t.Helper()
	b.mouse("mouseMoved", selector, x, y)
	return b.texts("#tip:not([hidden]) div")
}
