// Expressions on the value in sample.ts, one on each line, by what the API server makes of them.
const lines = ({ raw: [text] }: TemplateStringsArray) => text!.trim().split(/\n+/);

export const EXPRESSIONS = {
  'typed values': {
    true: lines`
type(self.int) == int && self.int / 2 == 1
self.big == 9007199254740993 && self.big != 9007199254740992
type(self.whole) == double && self.whole / 4.0 == self.half
self.whole > 1 && self.int >= 2.5 && 2u < self.int
dyn(self.whole) == 2 && dyn(self.int) == 3u
self.doubles.all(d, type(d) == double)
self.time == timestamp('2024-03-31T00:30:15.25Z')
self.date + duration('24h') == timestamp('2024-03-01T00:00:00Z')
type(self.date) == google.protobuf.Timestamp && type(self.span) == google.protobuf.Duration
self.span == duration('5400500ms') && self.days == duration('51h')
self.data == b'hi' && string(self.data) == 'hi' && size(self.data) == 2
self.uuid.startsWith('123e')
type(self.count) == int && type(self.share) == string
self.count == 5 && self.count != '5' && self.share != 50
type(self.share) == string ? self.share.endsWith('%') : self.share < 100
has(self.empty) && !has(self.absent) && !has(self.nothing) && !has(self.constructor)
has(self.labels.app) && !has(self.labels.toString) && has(self.labels.unset)
'unset' in self.labels && self.labels.size() == 4 && type(self.labels.unset) == null_type
self.labels['a.b/c-d'] == 'x' && self.labels.if == 'y' && !has(self.labels.__if__)
type(self.holes[1]) == null_type
self.x__dash__y == 1 && self.a__dot__b__slash__c == 2 && self.a__underscores__b == 3
self.__namespace__ == 4 && self.namespace == 4 && self.__in__ == 5
self._under == 6 && self.trueish == 7
self.pod.apiVersion == 'v1' && self.pod.kind == 'Pod'
self.pod.metadata.name == 'p' && !has(self.pod.metadata.generateName)
has(self.open) && self.open == self.open && self.inner != null
self.twins[0] == self.twins[1] && self.twins[0] != self.twins[2] && self.twins[3] != self.twins[4]
self.twins[4] == self.twins[4] && self.twins[0] == self.twins[4] && self.twins[4] == self.twins[0]
self.sizes == {'b': 2, 'a': 1} && self.ints != [1, 2, 3]
self.set == ['b', 'a'] && ['b', 'a'] != self.set && self.intSet == [2, 1]
self.set + ['c', 'a'] == ['c', 'b', 'a'] && (self.set + ['c', 'a'])[2] == 'c'
(['c', 'a'] + self.set).size() == 4 && (self.ints + self.ints).size() == 6
self.ports[0] == self.ports[1] && self.ports[0] != self.ports[2]
(self.ports[0] + self.ports[2]).map(p, p.port) == [9, 2, 3]
self.ports[0].filter(p, true) != self.ports[1]
self.ports[0][0] in self.ports[1]
self.absent == 'a' || true
!(false && self.absent == 'a')`,
    error: lines`
self.absent == 'a'
self.nothing == 'a'
has(self.inner.other.n)
self.labels['none'] == 'a'
self.ints[3] == 0
self.ints[-1] == 0
self.share < 100
self.count.endsWith('%')
self.holes.all(h, h.size() > 0)
self.lowerTime > self.date
self.slashed.size() == 3`,
    refused: lines`
self.typo == 1
has(self.typo)
self.ports[0].all(p, p.typo == 1)
self.ports[0].filter(p, p.port > 1)[0].typo == 1
self.free == 1
self.open.a == 1
self.pod.metadata.labels.a == 'b'
self.int.size() == 1
self.int == 3.0
self.int == '3'
self.int + self.half > 0
self.nothing == null
self.inner.deep == self.inner.other
self.inner.size() == 1
self.inner['name'] == 'a'
'name' in self.inner
self.inner.all(k, true)
self.time.startsWith('2024')
self.text.length > 0
self.int
self.int && true
slef.int == 3
self.text.lenght() > 0
now() > self.time`,
  },

  'the language': {
    true: lines`
-7 / 2 == -3 && -7 % 2 == -1 && 0x10 == 16 && 1e3 == 1000.0 && .5 == 0.5 && -9223372036854775808 < 0
'\x41\u00e9\101\U0001F600' == 'AéA😀' && r'\d' == '\\d' && """a"b""" == 'a"b' && b'\xff'.size( ) == 1
'\uffff' < '😀' && false < true && b'a' < b'b'
self.ints.all(i, i > 0) && self.ints.exists(i, i == 2) && self.ints.exists_one(i, i > 2)
self.ints.map(i, i * 2) == [6, 2, 4] && self.ints.map(i, i > 1, i * 2) == [6, 4]
self.ints.map(i, self.ints.filter(j, j < i)) == [[1, 2], [], [1]]
self.sizes.all(k, self.sizes[k] > 0) && self.sizes.filter(k, k == 'a') == ['a']
[0, 1].exists(i, 1 / i == 1) && ![0, 1].all(i, 1 / i == 2)
self.words.all(type, type.size() == 1) && self.words.all(ip, ip.size() == 1)
self.ints.all(self, self > 0) && self.ints.all(_, true) && self.ints.all(trueCount, trueCount > 0)
2 in self.ints && !(4 in self.ints) && 1 in {1: 'a'} && {true: 1}[true] == 1
[dyn(1), dyn('a')].size() == 2 && {'a': 1, 'a': 2}.size() == 1
int('-12') == -12 && int('+1') == 1 && int(2.9) == 2 && uint('7') == 7u && double('1e2') == 100.0
double('-Inf') < 0.0 && bool('T') && !bool('0') && bytes('é').size() == 2
string(0.5) == '0.5' && string(100000.0) == '100000' && string(1e6) == '1e+06' && string(0.00001) == '1e-05'
string(1234567.0) == '1.234567e+06' && string(1.0 / 0.0) == '+Inf'
string(self.span) == '5400.5s' && string(duration('1ns')) == '0.000000001s' && string(duration('0')) == '0s'
string(timestamp('2024-01-01T00:00:00.50Z')) == '2024-01-01T00:00:00.5Z'
int(self.date) == 1709164800 && timestamp(1709164800) == self.date && int(duration('1s')) == 1000000000
self.span.getHours() == 1 && self.span.getMinutes() == 90 && self.span.getMilliseconds() == 5400500
duration('-1.5h') == duration('-90m') && duration('.5us') == duration('500ns')
self.time.getFullYear() == 2024 && self.time.getMonth() == 2 && self.time.getDate() == 31
self.time.getDayOfMonth() == 30 && self.time.getDayOfWeek() == 0 && self.time.getDayOfYear() == 90
self.time.getHours() == 0 && self.time.getMinutes() == 30 && self.time.getSeconds() == 15
self.time.getMilliseconds() == 250 && self.time.getHours('-01:30') == 23 && self.time.getHours('UTC') == 0
self.time - self.date > duration('743h') && timestamp('1969-12-31T23:59:59.5Z').getSeconds() == 59
true // a comment`,
    error: lines`
self.int / 0 == 0
self.big * self.big > 0
uint(self.int) - 4u > 0u
int(self.text) == 0
int(self.empty) == 0
int(self.empty + '0x10') == 16
double(self.empty) == 0.0
bool(self.text)
duration(self.empty) > self.span
duration(self.empty + '1d') > self.span
duration(self.empty + '10') > self.span
timestamp(self.empty + '2024-02-30T00:00:00Z') > self.time
timestamp(self.big) > self.time
self.time.getHours('Nowhere/Land') == 0`,
    refused: lines`
self.int = 3
self.int == 3 and true
self.text == "\d"
self.text == 'a
(true
has(self)
self.ints.all(1, true)
self.ints.all(i, i)
self.in == 5
self.ints.all(if, true)
9223372036854775808 > 0
[1, 'a'].size() == 2
{'a': 1, 'b': 'c'}.size() == 2
(self.yes ? 1 : 'a') == 1
duration('1d') > self.span
timestamp('yesterday') < self.time
cel.bind(a, 1, a == 1)
math.greatest(1, 2) == 2`,
  },

  strings: {
    true: lines`
self.text.size() == 13 && self.text.charAt(6) == '😀' && self.text.charAt(13) == ''
self.text.indexOf('w') == 8 && self.text.indexOf('l', 4) == 11 && self.text.indexOf('z') == -1
self.text.indexOf('') == 0 && self.text.indexOf('', 3) == 3 && self.empty.indexOf('a') == -1
self.text.lastIndexOf('l') == 11 && self.text.lastIndexOf('l', 10) == 3 && self.text.lastIndexOf('') == 13
self.text.indexOf('d', 13) == -1
self.text.indexOf('d', 14) == -1
self.text.lastIndexOf('d', 13) == -1
self.text.substring(8) == 'wörld' && self.text.substring(6, 7) == '😀' && self.text.substring(13) == ''
self.text.upperAscii() == 'HéLLO 😀 WöRLD' && 'ÀB'.lowerAscii() == 'Àb'
'aaa'.replace('a', '$&') == '$&$&$&' && 'aaa'.replace('a', 'b', 2) == 'bba' && 'aaa'.replace('a', 'b', 0) == 'aaa'
'a😀'.replace('', '-') == '-a-😀-' && 'ab'.replace('', '-', 2) == '-a-b' && 'aa'.replace('a', 'b', -1) == 'bb'
'a,b,c'.split(',') == ['a', 'b', 'c'] && 'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'a,b'.split(',', 0) == []
self.empty.split(',') == [''] && self.empty.split('') == [] && 'a😀c'.split('', 2) == ['a', '😀c']
' \t\u0085a b\u00a0\n'.trim() == 'a b' && '\ufeffa'.trim().size() == 2
self.words.join() == 'bac' && self.words.join(', ') == 'b, a, c'
self.text.contains('😀') && self.text.startsWith('hé') && self.text.endsWith('')
strings.quote('a"\n\\é') == '"a\\"\\n\\\\é"'
'%s is %d%%'.format([self.words[0], self.int]) == 'b is 3%'
'%s %s %s %s %s'.format([true, 1.5, null, self.span, int]) == 'true 1.5 null 5400.5s int'
'%s %s'.format([self.words, self.sizes]) == '["b", "a", "c"] {"a":1, "b":2}'
'%s %s'.format([self.doubles, self.spans]) == '[1.000000, 2.500000] [duration("60s"), duration("30s")]'
'%f %.2f %.0f'.format([self.half, 1234.567, 2.5]) == '0.500000 1,234.57 2'
'%x %X %o %b %b %x'.format([255, 'hi?', 8, 5, true, -17]) == 'ff 68693F 10 101 1 -11'
self.text.matches('^h.llo . \\pL+$') && matches('ab', 'b') && !'a\n'.matches('^a$') && 'A'.matches('(?i)[[:lower:]]')
'ab 12 345'.find('[0-9]+') == '12' && 'ab'.find('[0-9]+') == '' && self.text.find('. w') == '😀 w'
'1 22 3'.findAll('[0-9]+') == ['1', '22', '3'] && '1 22 3'.findAll('[0-9]+', 2) == ['1', '22']
'baac'.findAll('a*') == ['', 'aa', ''] && 'a'.findAll('a', 0) == [] && '😀'.findAll('') == ['', '']`,
    error: lines`
self.text.charAt(14) == ''
self.text.substring(3, 2) == ''
self.text.substring(0, 14) == ''
self.text.indexOf('a', -1) == 0
self.text.matches(self.empty + '(')
('%d' + self.empty).format([self.text]) == ''
('%s %s' + self.empty).format([1]) == ''`,
    refused: lines`
self.text.matches('(?=a)')
self.text.matches('(a)\\1')
self.text.find('[') == ''
self.text.reverse() == ''
self.ints.join() == ''`,
  },

  'lists and sets': {
    true: lines`
!self.ints.isSorted() && [1, 1, 2].isSorted() && self.none.isSorted() && self.set.isSorted()
self.ints.sum() == 6 && self.doubles.sum() == 3.5 && self.spans.sum() == duration('90s') && self.none.sum() == 0
self.doubles.filter(d, false).sum() + 1.0 == 1.0
self.spans.filter(d, false).sum() < duration('1s')
self.ints.min() == 1 && self.ints.max() == 3 && self.words.max() == 'c' && self.spans.min() == duration('30s')
[1, 2, 1].indexOf(1) == 0 && [1, 2, 1].lastIndexOf(1) == 2 && self.words.indexOf('z') == -1
sets.contains(self.ints, [1, 1, 2]) && !sets.contains(self.ints, [4]) && sets.contains(self.none, [])
sets.equivalent(self.ints, [1, 2, 3, 3]) && !sets.equivalent(self.ints, [1])
sets.intersects(self.words, self.set) && !sets.intersects(self.ints, self.none)
self.ints.all(i, v, v == self.ints[i]) && self.sizes.all(k, v, self.sizes[k] == v)
self.words.exists(i, v, i == 1 && v == 'a') && self.sizes.existsOne(k, v, v > 1) && self.sizes.exists_one(k, v, v > 1)
self.ints.all(i, a, self.ints.all(j, b, i == j || a != b))
self.ints.transformList(i, v, i * v) == [0, 1, 4] && self.ints.transformList(i, v, i > 0, v) == [1, 2]
self.sizes.transformMap(k, v, v + 1) == {'a': 2, 'b': 3} && self.ints.transformMap(i, v, i == 0, v) == {0: 3}
self.sizes.transformMapEntry(k, v, {v: k}) == {1: 'a', 2: 'b'}
self.words.transformMapEntry(i, v, i > 1, {v: i}) == {'c': 2}`,
    error: lines`
self.none.min() == 0
[9223372036854775807, self.int].sum() > 0
self.ints.transformMapEntry(i, v, {'a': v}).size() == 1`,
    refused: lines`
self.words.sum() == ''
self.twins.isSorted()
self.ints.all(i, i, true)
sets.contains(self.ints, self.words)`,
  },

  optionals: {
    true: lines`
self.?int.orValue(0) == 3 && self.?absent.orValue('a') == 'a' && !self.?nothing.hasValue()
self.?inner.deep.n == optional.of(1) && self.?inner.other.n == optional.none()
self.inner.?other.?n.or(self.?int).value() == 3 && self. ? x__dash__y.hasValue()
self.labels[?'app'].value() == 'web' && !self.labels[?'none'].hasValue() && self.labels.?unset.hasValue()
self.ints[?0].value() == 3 && !self.ints[?3].hasValue() && !self.ints[?-1].hasValue()
self.?ports[0][1].port.value() == 2 && !self.?ports[7][1].hasValue() && !self.?ints[9].hasValue()
self.ints[?self.yes ? 1 : 2].value() == 1
has(self.?inner.deep) && !has(self.inner.?other.n)
[?self.?absent, 'a', ?self.?empty] == ['a', ''] && {?'a': self.?absent, ?'b': self.?empty, 'c': 'd'} == {'b': '', 'c': 'd'}
self.?int.optMap(i, i + 1).value() == 4 && !self.?absent.optMap(a, 1 / 0).hasValue()
self.?ints.optFlatMap(l, l[?1]).value() == 1 && !self.?none.optFlatMap(l, l[?0]).hasValue()
self.count.orValue(1) == 5
self.?int.orValue(1 / 0) == 3 && self.?int.or(optional.of(1 / 0)).hasValue()
!optional.ofNonZeroValue(self.empty).hasValue() && !optional.ofNonZeroValue([]).hasValue()
optional.ofNonZeroValue(self.none).hasValue() && !optional.ofNonZeroValue(0).hasValue()
optional.ofNonZeroValue(self.span).hasValue() && !optional.ofNonZeroValue(duration('0s')).hasValue()
self.ints.first().value() == 3 && self.ints.last().value() == 2 && !self.none.last().hasValue()
optional.unwrap([self.?int, optional.none()]) == [3] && [self.?absent].unwrapOpt() == []
type(self.?int) == optional_type && '.?[?' == '.' + '?[' + '?'`,
    error: lines`
self.?absent.value() == ''
self.inner.other.?n.hasValue()`,
    refused: lines`
self.?int == 3
self.?typo.hasValue()
self.?int.orValue('a') == 'a'
self.int.orValue(1) == 1
has(self.?int)
self.?size() == 1
[?1] == [1]
size(?self.text) == 1`,
  },

  'URLs and networks': {
    true: lines`
isURL('https://a.example:80/p?q#f') && isURL('/path') && isURL('mailto:a@b')
!isURL('a.example') && !isURL('') && !isURL('https://a b/') && !isURL('https://a:b/') && !isURL('../a')
url('HTTPS://u:p@A.example:8443/x').getScheme() == 'https' && url('/x').getScheme() == ''
url('https://u:p@A.example:8443/x').getHost() == 'A.example:8443' && url('/x').getHost() == ''
url('https://[::1]:80/').getHostname() == '::1' && url('https://[::1]:80/').getPort() == '80'
url('https://[::1]/').getPort() == '' && url('https://a:443').getPort() == '443' && url('https://a:/').getHostname() == 'a'
url('https://a/b c/é').getEscapedPath() == '/b%20c/%C3%A9' && url('https://a').getEscapedPath() == ''
url('https://a/b%2Fc/../(d)#e').getEscapedPath() == '/b%2Fc/../(d)' && url('mailto:a@b').getEscapedPath() == ''
url('/?a=1&b&a=x+y%21&c=%zz&d;e=1#f').getQuery() == {'a': ['1', 'x y!'], 'b': ['']} && url('/').getQuery() == {}
url('https://a/b') == url('https://a/b') && url('https://a/b') != url('https://a/c')
isIP('10.0.0.1') && isIP('::1') && isIP('64:ff9b::1.2.3.4') && isIP('2001:0DB8::0001')
!isIP('010.0.0.1') && !isIP('::ffff:1.2.3.4') && !isIP('::ffff:102:304') && !isIP('fe80::1%eth0') && !isIP('1.2.3')
ip('10.0.0.1').family() == 4 && ip('::1').family() == 6 && ip('0:0::1') == ip('::1') && type(ip('::1')) == net.IP
ip.isCanonical('2001:db8::a') && !ip.isCanonical('2001:DB8::A') && string(ip('1:0:0:2:0:0:0:3')) == '1:0:0:2::3'
ip('0.0.0.0').isUnspecified() && ip('::').isUnspecified() && ip('127.1.2.3').isLoopback() && !ip('::2').isLoopback()
ip('224.0.0.9').isLinkLocalMulticast() && ip('ff12::1').isLinkLocalMulticast() && !ip('224.0.1.1').isLinkLocalMulticast()
ip('169.254.1.1').isLinkLocalUnicast() && ip('febf::1').isLinkLocalUnicast()
ip('10.0.0.1').isGlobalUnicast() && ip('fd00::1').isGlobalUnicast()
!['255.255.255.255', '239.0.0.1', '::1', 'ff05::1', '169.254.0.1', '0.0.0.0'].exists(a, ip(a).isGlobalUnicast())
isCIDR('10.0.0.1/8') && isCIDR('::/0') && !isCIDR('10.0.0.0') && !isCIDR('10.0.0.0/33') && !isCIDR('10.0.0.0/08')
cidr('10.0.0.0/8').containsIP('10.1.2.3') && !cidr('10.0.0.0/8').containsIP(ip('11.0.0.0')) && !cidr('::/0').containsIP('1.2.3.4')
cidr('10.0.0.0/8').containsCIDR('10.1.0.0/16') && !cidr('10.0.0.0/16').containsCIDR(cidr('10.0.0.0/8'))
cidr('10.0.0.1/8').ip() == ip('10.0.0.1') && cidr('10.0.0.1/8').masked() == cidr('10.0.0.0/8')
!(cidr('10.0.0.1/8') == cidr('10.0.0.0/8')) && cidr('::1/64').prefixLength() == 64 && string(cidr('0::1/64')) == '::1/64'
type(cidr('::/0')) == net.CIDR`,
    error: lines`
url(self.text).getHost() == ''
ip(self.text).family() == 4
ip.isCanonical(self.text)
cidr(self.text).prefixLength() == 0
cidr('10.0.0.0/8').containsIP(self.text)`,
    refused: lines`
self.text.getHost() == ''
ip('::1') == '::1'
ip('::1').isCanonical()`,
  },

  'quantities, versions and formats': {
    true: lines`
['1', '1.5Gi', '-5m', '+1e3', '1E', '.5', '5.', 'Gi'].all(q, isQuantity(q))
!['', '1K', '1 Gi', ' 1', '1gi', '1e', '1.2.3', '1Mi5'].exists(q, isQuantity(q))
quantity('1Gi') == quantity('1024Mi') && !(quantity('1G') == quantity('1Gi')) && quantity('0.1n') == quantity('1n')
quantity('1G').isLessThan(quantity('1Gi')) && quantity('2').isGreaterThan(quantity('1999m'))
quantity('1').compareTo(quantity('1000m')) == 0 && quantity('1').compareTo(quantity('5')) == -1
quantity('1k').add(20).sub(quantity('1k')).sub(5).add(quantity('1')).asInteger() == 16
['50k', '1.5k', '1Gi', '1e3', '0', '99Ti', '999999999999999999'].all(q, quantity(q).isInteger())
!['1000m', '1.0', '1.5Gi', '100Ti', '1Pi', '10E', '1000000000000000000'].exists(q, quantity(q).isInteger())
!quantity('500m').add(quantity('500m')).isInteger() && quantity('1').add(quantity('0m')).isInteger()
quantity('250m').asApproximateFloat() == 0.25 && quantity('1.5Ki').asApproximateFloat() == 1536.0
sign(quantity('-1m')) == -1 && sign(quantity('0')) == 0
['1.2.3', '0.0.0-a.1+b.01', '1.0.0-0a', '1.0.0--'].all(v, isSemver(v))
!['v1.2.3', '1.2', '01.2.3', '1.2.3-01', '1.2.3-', '1.2.3+', '1.2.3-a..b', '1.2.3.4', ''].exists(v, isSemver(v))
['v1', '1.2', 'v01.02.03-rc.1'].all(v, isSemver(v, true)) && !['1.2-rc', ' 1', 'V1', '1.'].exists(v, isSemver(v, true))
semver('v1.2', true) == semver('1.2.0') && semver('1.0.0+a') == semver('1.0.0+b')
semver('1.2.3').major() == 1 && semver('1.2.3').minor() == 2 && semver('1.2.3').patch() == 3
semver('1.10.0').isGreaterThan(semver('1.9.0')) && semver('1.0.0-rc.1').isLessThan(semver('1.0.0'))
semver('1.0.0-2').compareTo(semver('1.0.0-10')) == -1 && semver('1.0.0-a').compareTo(semver('1.0.0-10')) == 1
semver('1.0.0-a').isLessThan(semver('1.0.0-a.0')) && semver('1.0.0-B').isLessThan(semver('1.0.0-a'))
!format.dns1123Label().validate('a-1').hasValue() && format.dns1123Label().validate('a.b').value().size() > 0
!format.dns1123Subdomain().validate('a.b').hasValue() && format.dns1123Subdomain().validate('a-').hasValue()
!format.dns1035Label().validate('a1').hasValue() && format.dns1035Label().validate('1a').hasValue()
!format.dns1123LabelPrefix().validate('a-').hasValue() && format.dns1123LabelPrefix().validate('-').hasValue()
!format.dns1123SubdomainPrefix().validate('a._-').hasValue() && !format.dns1035LabelPrefix().validate('ab-').hasValue()
!format.qualifiedName().validate('a.b/C_d').hasValue() && format.qualifiedName().validate('a/b/c').hasValue()
!format.labelValue().validate('').hasValue() && format.labelValue().validate('a b').hasValue()
!format.uri().validate('/a').hasValue() && format.uri().validate('a').hasValue()
!format.uuid().validate(self.uuid).hasValue() && format.uuid().validate('123').hasValue()
!format.byte().validate('aGk=').hasValue() && format.byte().validate('aGk').hasValue()
!format.date().validate('2024-02-29').hasValue() && format.date().validate('2023-02-29').hasValue()
!format.datetime().validate('2024-02-29T10:00:00Z').hasValue() && format.datetime().validate('2024-02-29').hasValue()
format.named('uuid').value() == format.uuid() && !format.named('email').hasValue()`,
    error: lines`
quantity(self.text).isInteger()
quantity('1.5').asInteger() == 1
semver(self.text).major() == 1`,
    refused: lines`
quantity('1') < quantity('2')
quantity('1').sign() == 1
quantity('1').isLessThan(semver('1.0.0'))
format.email().validate('a').hasValue()`,
  },
};
