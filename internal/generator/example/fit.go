package example

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
)

// fitted reconciles blocks from different examples, which were not written for one another.
func (g *graph) fitted() *graph {
	// A node comes before most of what it refers to, and has to fit that as it ends up.
	for _, n := range slices.Backward(g.nodes) {
		for _, link := range (&providerdocs.Block{Arguments: n.arguments}).Links() {
			if target := g.node(&link.To); n.source.example == nil || target.source.example != n.source.example {
				n.moveInto(target)
				target.allow(n)
			}
		}
	}
	for _, n := range g.nodes[1:] {
		g.spreadNetworks(n)
	}
	return g
}

func (n *node) network(name string) (netip.Prefix, bool) {
	text, _ := n.arguments[name].Text()
	if !strings.Contains(text, "/") {
		return netip.Prefix{}, false
	}
	prefix, err := netip.ParsePrefix(text)
	return prefix, err == nil
}

// moveInto puts a range of addresses inside the wider one that its parent has in the same field.
func (n *node) moveInto(parent *node) {
	for name := range n.arguments {
		inner, ok := n.network(name)
		if !ok {
			continue
		}
		outer, ok := parent.network(name)
		if !ok || outer.Bits() >= inner.Bits() || outer.Addr().BitLen() != inner.Addr().BitLen() {
			continue
		}
		moved, lead := inner.Addr().AsSlice(), outer.Addr().AsSlice()
		for bit := range outer.Bits() {
			mask := byte(0x80) >> (bit % 8)
			moved[bit/8] = moved[bit/8]&^mask | lead[bit/8]&mask
		}
		address, _ := netip.AddrFromSlice(moved) // It has the length of the one that it came from.
		n.setText(name, netip.PrefixFrom(address, inner.Bits()).String())
	}
}

var hostName = regexp.MustCompile(`^[a-z][a-z0-9-]*\.((?:[a-z0-9-]+\.)+[a-z]+)$`)

// allow adds what a user asks for to a node's lists of what is allowed: its policies to allowed_policies,
// and the domains of its hosts to allowed_domains.
func (n *node) allow(user *node) {
	for name, allowed := range n.arguments {
		noun, ok := strings.CutPrefix(name, "allowed_")
		if !ok || allowed.List == nil {
			continue
		}
		wanted := slices.Clone(user.arguments[noun].List)
		if noun == "domains" {
			for _, field := range slices.Sorted(maps.Keys(user.arguments)) {
				text, _ := user.arguments[field].Text()
				if m := hostName.FindStringSubmatch(text); m != nil {
					wanted = append(wanted, providerdocs.String(m[1]))
				}
			}
		}
		for _, v := range wanted {
			if v.Literal != nil && !slices.ContainsFunc(allowed.List, func(have value) bool { return string(have.Literal) == string(v.Literal) }) {
				allowed.List = append(allowed.List, v)
			}
		}
		n.arguments[name] = allowed
	}
}

var network = regexp.MustCompile(`^(\d+\.\d+\.)(\d+)(\.0/24)$`)

// spreadNetworks keeps two nodes of a kind, which may come from different pages, out of one range of addresses.
func (g *graph) spreadNetworks(n *node) {
	for _, name := range slices.Sorted(maps.Keys(n.arguments)) {
		text, _ := n.arguments[name].Text()
		m := network.FindStringSubmatch(text)
		if m == nil {
			continue
		}
		taken := func(other *node) bool {
			return other.resource == n.resource && other.id < n.id && string(other.arguments[name].Literal) == string(n.arguments[name].Literal)
		}
		for third, _ := strconv.Atoi(m[2]); third < 255 && slices.ContainsFunc(g.nodes, taken); third++ {
			n.setText(name, m[1]+strconv.Itoa(third+1)+m[3])
		}
	}
}
