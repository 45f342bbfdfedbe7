package tree

import "golang.org/x/net/html/atom"

// A tagID is an index into tags.
type tagID uint8

// The kinds of node, and the elements that the parser asks for by name.
const (
	tagText tagID = iota
	tagRoot
	tagUnknown
	tagHTML
	tagHead
	tagBody
	tagP
	tagBr
	tagImg
	tagForm
	tagTable
	tagTbody
	tagTr
	tagColgroup
	tagSelect
	tagTemplate
	tagNoscript
	tagA
	firstOtherTag
)

// traits say how an element is parsed and rendered. The parsing traits follow
// the categories of the HTML standard.
type traits uint32

const (
	void       traits = 1 << iota // has no content and no end tag
	rawText                       // holds text up to its own end tag
	verbatim                      // raw text in which entities mean nothing
	metadata                      // may stand in <head>
	special                       // an inline end tag cannot close past it
	boundary                      // no end tag from outside can close past it
	closesP                       // its start ends an open paragraph
	formatting                    // may overlap blocks
	heading                       // h1 to h6, which close one another
	tablePart                     // means nothing outside a table
	leavesSVG                     // its start ends open SVG or MathML
	holdsHTML                     // SVG or MathML whose content is HTML
	ownRule                       // has a case in prepareFor
	block                         // starts a line or a cell
	hidden                        // its text is not shown
	keepsSpace                    // white space in it is shown

	container = special | closesP | block
	script    = special | rawText | verbatim | hidden
	inline    = formatting | leavesSVG
	tableBox  = special | tablePart | block
)

func (id tagID) is(t traits) bool { return tags[id].traits&t != 0 }

type tagInfo struct {
	atom   atom.Atom
	traits traits
}

// tags has room for every tagID, which spares a bounds check.
var tags = [256]tagInfo{
	tagText:     {},
	tagRoot:     {0, special | boundary},
	tagUnknown:  {},
	tagHTML:     {atom.Html, special | boundary | block | ownRule},
	tagHead:     {atom.Head, special | hidden | block | ownRule},
	tagBody:     {atom.Body, special | block | leavesSVG | ownRule},
	tagP:        {atom.P, container | leavesSVG},
	tagBr:       {atom.Br, special | void | leavesSVG},
	tagImg:      {atom.Img, special | void | leavesSVG},
	tagForm:     {atom.Form, special | block | ownRule},
	tagTable:    {atom.Table, special | block | boundary | leavesSVG | ownRule},
	tagTbody:    {atom.Tbody, tableBox},
	tagTr:       {atom.Tr, tableBox},
	tagColgroup: {atom.Colgroup, tableBox},
	tagSelect:   {atom.Select, special | boundary | ownRule},
	tagTemplate: {atom.Template, special | boundary | metadata | hidden},
	tagNoscript: {atom.Noscript, special | metadata},
	tagA:        {atom.A, formatting | ownRule},

	firstOtherTag: {atom.Thead, tableBox}, {atom.Tfoot, tableBox}, {atom.Col, tableBox | void},
	{atom.Td, tableBox | boundary}, {atom.Th, tableBox | boundary}, {atom.Caption, tableBox | boundary},

	{atom.Div, container | leavesSVG}, {atom.Blockquote, container | leavesSVG}, {atom.Center, container | leavesSVG},
	{atom.Ul, container | leavesSVG}, {atom.Ol, container | leavesSVG}, {atom.Dl, container | leavesSVG},
	{atom.Menu, container | leavesSVG}, {atom.Hr, container | leavesSVG | void},
	{atom.Li, container | leavesSVG | ownRule}, {atom.Dd, container | leavesSVG | ownRule}, {atom.Dt, container | leavesSVG | ownRule},
	{atom.Pre, container | leavesSVG | keepsSpace}, {atom.Listing, container | leavesSVG | keepsSpace},
	{atom.Address, container}, {atom.Article, container}, {atom.Aside, container}, {atom.Details, container},
	{atom.Dialog, container}, {atom.Dir, container}, {atom.Fieldset, container}, {atom.Figcaption, container},
	{atom.Figure, container}, {atom.Footer, container}, {atom.Header, container}, {atom.Hgroup, container},
	{atom.Main, container}, {atom.Nav, container}, {atom.Search, container}, {atom.Section, container},
	{atom.Summary, container}, {atom.Legend, block}, {atom.Frameset, special | block},
	{atom.H1, container | leavesSVG | heading}, {atom.H2, container | leavesSVG | heading},
	{atom.H3, container | leavesSVG | heading}, {atom.H4, container | leavesSVG | heading},
	{atom.H5, container | leavesSVG | heading}, {atom.H6, container | leavesSVG | heading},

	{atom.Script, script | metadata}, {atom.Style, script | metadata}, {atom.Noframes, script | metadata},
	{atom.Iframe, script}, {atom.Noembed, script},
	{atom.Xmp, container | rawText | verbatim}, {atom.Plaintext, container | rawText | verbatim},
	{atom.Title, special | rawText | metadata | hidden | holdsHTML}, {atom.Textarea, special | rawText},

	{atom.Base, special | void | metadata}, {atom.Basefont, special | void | metadata},
	{atom.Bgsound, special | void | metadata}, {atom.Link, special | void | metadata},
	{atom.Meta, special | void | metadata | leavesSVG}, {atom.Embed, special | void | leavesSVG},
	{atom.Area, special | void}, {atom.Frame, special | void}, {atom.Keygen, special | void}, {atom.Param, special | void},
	{atom.Source, special | void}, {atom.Track, special | void}, {atom.Wbr, special | void},
	{atom.Input, special | void | ownRule}, {atom.Image, ownRule},

	{atom.Applet, special | boundary}, {atom.Marquee, special | boundary}, {atom.Object, special | boundary},
	{atom.Button, special | ownRule}, {atom.Option, block | ownRule}, {atom.Optgroup, block | ownRule},
	{atom.Rb, ownRule}, {atom.Rp, ownRule}, {atom.Rt, ownRule},

	{atom.B, inline}, {atom.Big, inline}, {atom.Code, inline}, {atom.Em, inline}, {atom.I, inline}, {atom.S, inline},
	{atom.Small, inline}, {atom.Strike, inline}, {atom.Strong, inline}, {atom.Tt, inline}, {atom.U, inline},
	{atom.Nobr, inline | ownRule}, {atom.Font, formatting},
	{atom.Span, leavesSVG}, {atom.Sub, leavesSVG}, {atom.Sup, leavesSVG}, {atom.Var, leavesSVG}, {atom.Ruby, leavesSVG},

	{atom.Svg, 0}, {atom.Math, 0}, {atom.Foreignobject, holdsHTML}, {atom.Desc, holdsHTML | hidden},
	{atom.Mi, holdsHTML}, {atom.Mo, holdsHTML}, {atom.Mn, holdsHTML}, {atom.Ms, holdsHTML}, {atom.Mtext, holdsHTML},
	{atom.AnnotationXml, holdsHTML}, {atom.Annotation, hidden},

	{atom.Abbr, 0}, {atom.Acronym, 0}, {atom.Audio, 0}, {atom.Bdi, 0}, {atom.Bdo, 0}, {atom.Blink, 0}, {atom.Canvas, 0},
	{atom.Cite, 0}, {atom.Data, 0}, {atom.Datalist, hidden}, {atom.Del, 0}, {atom.Dfn, 0}, {atom.Ins, 0}, {atom.Kbd, 0},
	{atom.Label, 0}, {atom.Map, 0}, {atom.Mark, 0}, {atom.Meter, 0}, {atom.Output, 0}, {atom.Picture, 0},
	{atom.Progress, 0}, {atom.Q, 0}, {atom.Samp, 0}, {atom.Slot, 0}, {atom.Time, 0}, {atom.Video, 0},
}

// A name's key is its last eight bytes in lower case, which the scanner gathers
// as it reads the name. No two known names share one.
func pushKey(key uint64, c byte) uint64 { return key<<8 | uint64(toLower(c)) }

const (
	keyBytes = 8
	slotBits = 10 // the index is one seventh full, so most look-ups take one probe
)

type tagSlot struct {
	key uint64
	id  tagID
}

// tagIndex is an open-addressed hash table from key to tagID.
var tagIndex = indexTags()

func slotOf(key uint64) uint64 { return key * 0x9E3779B97F4A7C15 >> (64 - slotBits) }

func indexTags() (index [1 << slotBits]tagSlot) {
	for id, tag := range tags {
		if tag.atom == 0 {
			continue
		}
		var key uint64
		for _, c := range []byte(tag.atom.String()) {
			key = pushKey(key, c)
		}
		slot := slotOf(key)
		for index[slot].id != 0 {
			slot = (slot + 1) % (1 << slotBits)
		}
		index[slot] = tagSlot{key, tagID(id)}
	}
	return index
}

// lookupTag returns the id for a name and its key.
func lookupTag(name string, key uint64) tagID {
	for slot := slotOf(key); tagIndex[slot].id != 0; slot = (slot + 1) % (1 << slotBits) {
		if tagIndex[slot].key != key {
			continue
		}
		id := tagIndex[slot].id
		if known := tags[id].atom.String(); len(known) == len(name) && (len(name) <= keyBytes || hasPrefixFold(name, known)) {
			return id
		}
	}
	return tagUnknown
}
