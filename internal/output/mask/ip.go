package mask

import (
	"net/netip"
	"strings"
)

const ipMark = "[ip]"

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// notPublic is what netip counts as global although no host on the internet has it.
	notPublic = []netip.Prefix{netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("240.0.0.0/4")}
)

func isHexDigit(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// addresses finds public IP addresses.
func addresses(text string) (finds []find) {
	for i := 0; i < len(text); i++ {
		if before := at(text, i-1); !isDigit(text[i]) || isWordByte(before) || before == '.' && isDigit(at(text, i-2)) {
			continue
		}
		if end := max(endOfIPv4(text, i), endOfIPv6(text, i)); end > 0 {
			finds, i = append(finds, find{i, end, ipMark}), end
		}
	}
	return finds
}

// endOfIPv4 returns where a public address that starts at a place ends, or 0.
func endOfIPv4(text string, start int) int {
	end := start
	for isDigit(at(text, end)) || at(text, end) == '.' && isDigit(at(text, end+1)) {
		end++
	}
	if strings.Count(text[start:end], ".") != 3 || isLetter(at(text, end)) {
		return 0
	}
	ip, err := netip.ParseAddr(text[start:end])
	if err != nil || !isPublic(ip) || isVersion(text, start, end, ip.As4()) {
		return 0
	}
	return end
}

func isPublic(ip netip.Addr) bool {
	for _, block := range notPublic {
		if block.Contains(ip) {
			return false
		}
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate()
}

// isVersion tells 2.6.32.5 from an address. Versions start with small numbers
// or end in zeros, as few addresses do but those of well-known name servers.
func isVersion(text string, start, end int, parts [4]byte) bool {
	const small = 30
	if cueBefore(text, start, 1) == saysVersion || isPinned(text[:start]) {
		return true
	}
	if strings.HasSuffix(text[:start], "//") || at(text, end) == ':' && isDigit(at(text, end+1)) {
		return false
	}
	if parts[0] == parts[1] && parts[2] == parts[3] && parts[2] != 0 {
		return false
	}
	said := cueBefore(text, start, 4)
	return said == saysVersion || said != saysHost && (parts[0] <= small && parts[1] <= small || parts[2] == 0 && parts[3] == 0)
}

// isPinned reports the start of a requirement such as "numpy==1.2.3.4", but not of a test such as "ip==".
func isPinned(before string) bool {
	name, found := strings.CutSuffix(before, "=")
	return found && isOneOf(at(name, len(name)-1), "=<>~") && isWordByte(at(name, len(name)-2)) && cueBefore(name, len(name), 1) != saysHost
}

// endOfIPv6 is like endOfIPv4.
func endOfIPv6(text string, start int) int {
	const longest = 39
	if at(text, start+4) != ':' {
		return 0
	}
	end := start
	for end-start <= longest && (isHexDigit(at(text, end)) || at(text, end) == ':') {
		end++
	}
	if text[end-1] == ':' && text[end-2] != ':' {
		end--
	}
	if ip, err := netip.ParseAddr(text[start:end]); err != nil || !globalIPv6.Contains(ip) || isWordByte(at(text, end)) {
		return 0
	}
	return end
}
