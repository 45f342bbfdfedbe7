package urls

import "strings"

// IsProfile reports whether a link's address looks like that of a user's page.
func IsProfile(href string) bool {
	if href == "" || href[0] == '#' {
		return false
	}
	if _, afterScheme, absolute := strings.Cut(href, "//"); absolute {
		if _, href, absolute = strings.Cut(afterScheme, "/"); !absolute {
			return false
		}
	}
	if strings.Contains(href, "~") || strings.HasPrefix(href, "@") || strings.Contains(href, "/@") {
		return true
	}
	found, start := false, 0
	for i := 0; i <= len(href); i++ {
		if i < len(href) && href[i]|0x20 >= 'a' && href[i]|0x20 <= 'z' {
			continue
		}
		if word := href[start:i]; word != "" && i < len(href) {
			opens := start == 0 || href[start-1] != '-' && href[start-1] != '%'
			switch kindOfURLWord(word) {
			case userWord:
				found = found || (opens || href[i] != '-' || i+1 < len(href) && isNumber(href[i+1:i+2])) && len(strings.TrimRight(href[i:], "/")) > 1 && (href[i] != '-' || strings.Count(href[i:], "-") < 4)
			case actionWord:
				if start > 0 && (href[start-1] == '=' || href[i] == '.' || href[i] == '?') || start == 0 {
					return false
				}
			}
		}
		start = i + 1
	}
	return found
}

const (
	plainWord = iota
	userWord
	actionWord
)

func kindOfURLWord(word string) int {
	var lower [16]byte
	if len(word) > len(lower) {
		return plainWord
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:len(word)]) {
	case "u", "uid", "user", "users", "userid", "username", "member", "members", "membre", "membres", "miembros", "mitglied", "mitglieder",
		"profile", "profiles", "profil", "perfil", "profilo", "viewprofile", "showuser", "showprofile", "userinfo", "userprofile", "viewuser",
		"people", "person", "benutzer", "usuario", "usuarios", "utente", "utilisateur", "uzytkownik", "author", "authors":
		return userWord
	case "search", "finduser", "login", "register", "reputation", "private", "pm", "sendmessage", "email", "ucp", "logout", "signup":
		return actionWord
	}
	return plainWord
}

// IsMemberProfile is IsProfile without the pages of a publication's authors.
func IsMemberProfile(href string) bool { return IsProfile(href) && !strings.Contains(href, "/author") }
