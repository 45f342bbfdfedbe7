package hints

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A Label is a set of things that the words of a short text suggest.
type Label uint16

// The suggestions.
const (
	SaysJoined Label = 1 << iota
	SaysEdited
	SaysLatest // last post, last seen
	SaysPosted
	SaysBy
	SaysWrote
	SaysQuote
	SaysPostCount
	SaysRank
	SaysGuest
	SaysAction
	SaysAdvert
	SaysViews
	SaysOn // the small word between a name and a date
)

// labelWords lists lower-case words. One that ends in * is a stem, and one in
// a script without spaces is found anywhere in the text.
var labelWords = map[Label]string{
	SaysJoined: `joined join registered registration since registriert registrierung anmeldung* angemeldet dabei seit beigetreten
		inscrit inscrite inscription depuis enregistré registrad* registro ingreso desde iscritt* iscrizione registrat* geregistreerd sinds
		dołączył* rejestracja zarejestrowan* registrace registrov* csatlakoz* înscris kayıt katılım üyelik liittynyt rekisteröi* medlem*
		registrer* tilmeldt bergabung gia регистрац* зарегистр* реєстрац* зареєстр* регистриран εγγραφή عضویت التسجيل הצטרף
		注册 註冊 登録 가입 สมัคร`,
	SaysEdited: `edited edit modified updated bearbeitet geändert editiert bearbeitung modifié* modification édité* édition editado edición
		modificad* edição modificato modifica bewerkt gewijzigd edytowan* zmienion* upraven* upravil* szerkeszt* editat düzenle* muokat* muokan*
		redigerad redigert redigeret ändrad diedit редактир* отредактир* изменен* изменён* редагов* відредагов* επεξεργασ* ویرایش تعديل נערך
		编辑 編輯 編集 수정 แก้ไข`,
	SaysLatest: `last latest seen active activity viewed letzte* zuletzt dernier dernière último última ultimo ultima laatste ostatni* poslední
		utolsó senaste siste seneste viimeisin последн* останн* 最后 最後 最終 마지막`,
	SaysPosted: `posted asked answered replied submitted created added started published commented sent verfasst geschrieben erstellt gepostet
		posté publié publicado enviado postado inviato geplaatst wysłany napisano добавлено отправлено опубликовано 发表 發表 投稿 작성`,
	SaysBy: `by from von par por de da di door przez od av af autor author auteur autore от автор від oleh bởi από توسط بواسطة מאת 作者 投稿者`,
	SaysWrote: `wrote writes said says schrieb schreibt geschrieben écrit dit escribió dijo escrito escreveu disse scritto schreef zei napisał*
		pisze napsal* írta scris yazdı demiş kirjoitti skrev menulis viết писал* пишет написал* написав сказал* έγραψε نوشته كتب כתב
		写道 寫道 发表于 發表於 書きました`,
	SaysQuote: `quote quoting originally zitieren citer citeer cytuj цитировать zitat citation cita citar citação citazione citaat cytat citace idézet citat sitat alıntı lainaus
		цитата цитат παράθεση اقتباس ציטוט 引用 인용`,
	SaysPostCount: `posts messages postings beiträge mensajes mensagens postagens messaggi berichten posty postów wiadomości příspěvky příspěvků
		hozzászólás* mesaj* viestit viestejä inlägg innlegg indlæg сообщений сообщения повідомлень мнения δημοσιεύσεις المشاركات 帖子 投稿数 記事 게시물`,
	SaysRank: `member moderator administrator admin newbie junior senior veteran contributor regular staff offline online op mitglied benutzer
		membre modérateur miembro participante participant usuario usuário membro utente участник пользователь новичок модератор администратор
		会员 會員 版主`,
	SaysGuest: `guest anonymous deleted unregistered gast anonym gelöscht* invité anonyme invitado anónimo visitante convidado ospite anonimo
		gość гость аноним* гість 游客 匿名 ゲスト`,
	SaysAction: `reply quote report share like likes permalink top edit delete profile pm email website www find follow more link save thanks
		antworten zitieren melden teilen répondre citer signaler responder rispondi ответить цитировать 回复 返信`,
	SaysAdvert: `advertisement advertisements advertising sponsor sponsored sponsors ads adbot adsense werbung anzeige publicité publicidad publicidade
		pubblicità reklama реклама 广告 廣告 広告`,
	SaysViews: `views aufrufe zugriffe ansichten vues consultations affichages vistas visitas visualizações visite visualizzazioni weergaven bekeken
		wyświetle* odsłon* zobrazení просмотр* перегляд* 查看 浏览 瀏覽 閲覧 조회`,
	SaysOn: `on at am um vom le à el il em op dnia den в`,
}

// A spelling is one entry of labelWords.
type spelling struct {
	text   string
	isStem bool
	label  Label
}

// labelIndex files the spellings by the hash of their start, so that a word costs one look-up.
type labelIndex [1024][]spelling

// keyBytes is how much of a word is hashed. It is one character of a script without spaces.
const keyBytes = 3

func (index *labelIndex) slot(word []byte) *[]spelling {
	var key uint32
	for _, c := range word[:min(len(word), keyBytes)] {
		key = key<<8 | uint32(c)
	}
	return &index[key*0x9E3779B1>>22]
}

var labels = sync.OnceValue(func() *labelIndex {
	var index labelIndex
	for label, words := range labelWords {
		for word := range strings.FieldsSeq(words) {
			first, _ := utf8.DecodeRuneInString(word)
			text, isStem := strings.CutSuffix(word, "*")
			slot := index.slot([]byte(text))
			*slot = append(*slot, spelling{text, isStem || isUnspaced(first), label})
		}
	}
	return &index
})

func isUnspaced(r rune) bool { return r >= 0x3040 && r <= 0xD7AF || r >= 0x0E00 && r <= 0x0E7F }

func (index *labelIndex) lookUp(word []byte) Label {
	var label Label
	for _, s := range *index.slot(word) {
		if (len(word) == len(s.text) || s.isStem && len(word) > len(s.text)) && string(word[:len(s.text)]) == s.text {
			label |= s.label
		}
	}
	return label
}

// In returns what the words of a short text suggest.
func In(text string) Label {
	var label Label
	var buffer [48]byte
	index, word := labels(), buffer[:0]
	for at, r := range text {
		switch {
		case 'a' <= r|0x20 && r|0x20 <= 'z':
			word = append(word, byte(r|0x20))
		case isUnspaced(r):
			label |= index.lookUp([]byte(text[at:min(len(text), at+len(buffer)/2)]))
		case r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r)):
			word = utf8.AppendRune(word, unicode.ToLower(r))
		case len(word) > 0:
			label |= index.lookUp(word)
			word = word[:0]
		}
	}
	return label | index.lookUp(word)
}

// Has reports whether l holds any of the suggestions.
func (l Label) Has(some Label) bool { return l&some != 0 }

// SaysInReply reports whether a text says which post or user a post answers.
func SaysInReply(text string) bool {
	text = strings.ToLower(text)
	for _, phrase := range [...]string{"reply to", "replying to", "replied to", "reply-to", "in response to", "antwort auf", "en réponse", "en respuesta", "em resposta", "in risposta", "ответ на", "ответ для"} {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}
