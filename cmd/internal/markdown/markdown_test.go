package markdown

import "testing"

func TestEscaping(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Text("memory 512Mi is above 256Mi (values.yaml:6:13)"), "memory 512Mi is above 256Mi (values.yaml:6:13)"},
		{Text("<img src=x> &amp; *a* _b_ `c` ~d~ $e$"), "&lt;img src=x&gt; &amp;amp; \\*a\\* \\_b\\_ \\`c\\` \\~d\\~ \\$e\\$"},
		{Text("![x](https://example.com)"), `\!\[x\](https:&#8203;//example.com)`},
		{Text("@team fixes #12 :tada: www.example.com"), `@&#8203;team fixes \#&#8203;12 :&#8203;tada: w&#8203;ww.example.com`},
		{Text("\n/merge\na | b\\"), `\/merge a \| b\\`},
		{Text("1. first"), `1\. first`},
		{Text("\x1b[31m\u202e"), "\ufffd\\[31m\ufffd"},
		{Code("a <b> @c"), "`a <b> @c`"},
		{Code("`a``\nb"), "``` `a`` b ```"},
		{Prose("run `a <b>`, not <c>\\`d`"), "run `a <b>`, not &lt;c&gt;\\\\`d`"},
		{Prose("one ` <b>"), "one \\` &lt;b&gt;"},
		{Code(" "), ""},
		{Block("", " ::error::a ##[error]b"), "```\n : :error::a ## [error]b\n```\n"},
		{Code("a_b"), "`a_b`"},
		{Text(`a\|b`), `a\\\|b`},
		{Block("yaml", "a: 1\r\n```\n@b\n"), "````yaml\na: 1\n```\n@b\n````\n"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
