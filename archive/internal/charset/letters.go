package charset

// A script says where a charset's letters can stand.
type script int

const (
	latin    script = iota // singly, among ASCII letters
	alphabet               // in words of their own
	wide                   // likewise, at two bytes each
)

// Each language lists its common letters, a space, and its rarer ones.
const (
	french     = "éèàç êâîôùûëïœ"
	german     = "äöüß é"
	spanish    = "áéíóñ úü"
	portuguese = "ãçéáíóê õúâôà"
	italian    = "àèùòì é"
	nordic     = "åäöæø é"
	icelandic  = "áðíþóæ éúýö"
	estonian   = "äõüö šž"
	czech      = "áíéěřýžčš ůúňťďó"
	slovak     = "áíéýčžšúťľ ôňďóäĺŕ"
	polish     = "łęąóżśćń ź"
	hungarian  = "áéöőóüí úű"
	croatian   = "čšžć đ"
	romanian   = "ăîşţâ"
	turkish    = "ıüşçğöi âî" // İ is i in lower case
	lithuanian = "šėųįžąčū ę"
	latvian    = "āēīšū ņļžķčģ"
	russian    = "оеаинтсрвлкмдпуяыь гзбчйхжшюцщэфъё"
	ukrainian  = "оаніивертсклудмпяь збгчхйжшюцщфїєґ"
	bulgarian  = "аоеинтрсвлкдпмъя зугбчцжщйшхфюјљњћђџ"
	greek      = "αοτεινρσπκμυηςλάίόέ γδωήύχθώφβξζψϊ"
	hebrew     = "יוהלרתאבמשנםעד חקכפסןגטצזךףץ"
	arabic     = "اليمونرتبةعد هفقسكحأجشطصىخإضزثذغئءظآؤپچژگک"
	thai       = "านรอกเงมยลวดท่้ัีิสตะปบคหแ พขจไใชุูื็์โำึผถซญศษณธภฟๆฉฐฝฮ๊๋"

	simplified = "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里用道行所然家种事成方多经么去法学如都同现当没动面起看定天分还进好小部其些主样理心本前开但因只从想实日" +
		"回复帖论坛页登录注册题表最新查搜索网站点击户名密码信息首文章评关问请谢楼级积间月版块员电机高工公司，。：！？、 " +
		"意无力它与长把十民第此已使情明性知全三又正业外将两由很重并物手应向头体美相见被利什二等产或己制身果加西话合特代内给位次度门任常先海通教儿原东声提立及比解水真处走义各入几口认条平系气活更别打女变四总何数安少报才结反受目太量再感建务做接必场件计管期市直资"
	traditional = "的一是不了在人有我他這個們中來上大為和國地到以說時要就出會可也你對生能而子那得於著下自之年過發後作裡用道行所然家種事成方多經麼去法學如都同現當沒動面起看定天分還進好小部其些主樣理心本前開但因只從想實日" +
		"回覆帖論壇頁登錄註冊題表最新查搜尋網站點擊戶名密碼訊息首文章評關問請謝樓級積間月版討員電機高工公司，。：！？、 " +
		"意無力它與長把十民第此已使情明性知全三又正業外將兩由很重並物手應向頭體美相見被利什二等產或己制身果加西話合特代內給位次度門任常先海通教兒原東聲提立及比解水真處走義各入幾口認條平系氣活更別打女變四總何數安少報才結反受目太量再感建務做接必場件計管期市直資"
	japaneseLetters = "あいうえおかがきくけこさしすせそただちっつてでとどなにのはまみもやよらりるれろわをんアイカクコサシスタッテトドフプホムメラリルレログンー、。日本人年月時投稿名前返信掲示板 " +
		"ぎぐげござじずぜぞぬねばぱひびふぶへべほぼむめゃゅゆょィウェエオガキケゲジズセソダチデナニネハバパビピブベペボポマミモャュョワ「」！？一大中出見行分上者事自生思方今新最検索"
	korean = "이다는의에을가고하지한로서기사은도를시리자수대어인있나정일아적해으게부보들전상니제스요습그주만것라면회 " +
		"원과장소구우성마동여세내화용문작신공비없조연무미계위경개했되거안글등록판검색답변목입합질댓유방중트치모오저러음할"
)

// repertoires lists the charsets that can be detected, the more common first.
var repertoires = []struct {
	charset   string
	script    script
	languages []string
}{
	{"windows-1252", latin, []string{french, german, spanish, portuguese, italian, nordic, icelandic, estonian}},
	{"windows-1251", alphabet, []string{russian, ukrainian, bulgarian}},
	{"gb18030", wide, []string{simplified, traditional}},
	{"shift_jis", wide, []string{japaneseLetters}},
	{"euc-kr", wide, []string{korean}},
	{"euc-jp", wide, []string{japaneseLetters}},
	{"big5", wide, []string{traditional}},
	{"windows-1250", latin, []string{czech, slovak, polish, hungarian, croatian, romanian}},
	{"iso-8859-2", latin, []string{czech, slovak, polish, hungarian, croatian, romanian}},
	{"windows-1254", latin, []string{turkish}},
	{"windows-1257", latin, []string{lithuanian, latvian}},
	{"windows-1256", alphabet, []string{arabic}},
	{"windows-1253", alphabet, []string{greek}},
	{"windows-1255", alphabet, []string{hebrew}},
	{"windows-874", alphabet, []string{thai}},
	{"koi8-u", alphabet, []string{russian, ukrainian}}, // KOI8-R with four more letters
	{"ibm866", alphabet, []string{russian}},
	{"iso-8859-5", alphabet, []string{russian}},
}
