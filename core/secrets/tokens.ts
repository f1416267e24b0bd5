/** Tokens that their issuers made recognisable. A test holds this list against the rule set in `rule-set.ts`. */

/** The cues, with spaces between, and the pattern. It has no capturing group. */
export type Token = [cues: string, pattern: RegExp];

export const TOKENS: readonly Token[] = [
  // Code hosts and registries
  ["ghp_ gho_ ghu_ ghs_ ghr_", /gh[pousr]_\w{20,}/],
  ["_pat_", /github_pat_\w{22,}/],
  [
    "glpat glrt gldt glptt glcbt glft glsoat gloas glagent glimt",
    /gl(?:pat|rt|dt|ptt|cbt|ft|soat|oas|agent|imt)-[\w-]{20,}(?:\.\w\w\.\w{9})?/,
  ],
  ["ATATT ATCTT ATBB", /AT(?:[AC]TT3[\w=-]{60,}|BB\w{28,})/],
  ["pypi", /pypi-Ag[\w-]{40,}/],
  ["gems_", /rubygems_[\da-f]{48}/],
  ["dckr", /dckr_[po]at_[\w-]{24,}/],
  ["AKCp cmVmd", /(?:AKCp|cmVmdGtu)[A-Za-z0-9]{50,}/],
  ["npm_", /npm_(?=\w{0,35}[A-Z\d])(?![a-z]+_)\w{36,}|npm_[A-Za-z0-9]{30,}/],
  // Clouds and hosting
  ["AKIA ASIA ABIA ACCA", /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b/],
  ["ABSK", /ABSK[A-Za-z0-9+/]{100,}={0,2}/],
  ["AIza", /AIza[\w-]{35}/],
  ["ya29", /ya29\.(?:\w\.)?[\w-]{20,}/],
  ["1//0", /1\/\/0[\w-]{40,}/],
  ["GOCSPX", /GOCSPX-[\w-]{20,}/],
  ["7Q~ 8Q~", /[\w~.]{3}[78]Q~[\w~.-]{31,34}/],
  ["LTAI", /LTAI[A-Za-z0-9]{16,20}\b/],
  ["_v1_", /do[opr]_v1_[A-Za-z0-9]{30,}/],
  ["cfk_ cfut cfat", /cf(?:k|ut|at)_[A-Za-z0-9]{40,}/],
  ["vcp_ vci_ vca_ vcr_ vck_", /vc[piark]_[A-Za-z0-9]{20,}/],
  ["nfp_ rnd_ sbp_ napi_", /(?:nfp|rnd|sbp|napi)_[A-Za-z0-9]{28,}/],
  ["sb_s", /sb_secret_[\w-]{20,}/],
  ["HRKU", /HRKU-[\w-]{30,}/],
  ["fo1_ fm1a fm1r fm2_", /fo1_[\w-]{40,}|fm(?:1[ar]|2)_[A-Za-z0-9+/]{60,}={0,3}/],
  ["pscale", /pscale_(?:pw|tkn|oauth)_[\w.=-]{30,}/],
  ["AVNS", /AVNS_[\w-]{16,}/],
  ["pul-", /pul-[\da-f]{40}/],
  ["lasv1", /[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{50,}/],
  ["tskey", /tskey-[a-z]{2,20}-\w{8,}-\w{16,}/],
  ["dapi", /dapi[\da-fA-F]{32}(?:-\d)?/],
  // Stores of secrets
  ["hvs. hvb. hvr.", /hv[sbr]\.(?=[\w-]{0,40}\d)[\w-]{24,}/],
  ["dp.p dp.s dp.c", /dp\.(?:pt|st|sa|ct)\.(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40,}/],
  ["ops_", /ops_ey[A-Za-z0-9+/=_-]{100,}/],
  ["KEY-1", /AGE-SECRET-KEY-1[A-Z0-9]{50,}/],
  // Models
  ["hf_ gsk_ r8_", /(?:hf|gsk|r8)_[A-Za-z0-9]{30,}/],
  ["xai- pplx", /(?:xai|pplx)-[A-Za-z0-9]{40,}/],
  ["nvapi pcsk lsv2 tvly", /(?:nvapi-|pcsk_|lsv2_(?:pt|sk)_|tvly-)[\w-]{30,}/],
  // Payments and shops
  ["k_live k_test k_prod", /[sr]k_(?:live|test|prod)_\w{16,}/],
  ["whsec", /whsec_[\w+/]{24,}/],
  ["sq0a sq0c", /sq0(?:atp|csp)-[\w-]{22,}/],
  ["shpat shpca shppa shpss", /shp(?:at|ca|pa|ss)_[A-Za-z0-9]{30,}/],
  // Messages
  ["xox", /xox[abcdeoprs]-(?=[\w-]{0,40}\d)[\w%-]{10,}/],
  ["xapp", /xapp-\d-[\w-]{10,}/],
  ["SG.", /SG\.[\w-]{20,30}\.[\w-]{30,}/],
  ["xkeys xsmtp", /x(?:key|smtp)sib-[\da-f]{64}-\w{16}/],
  [":AA", /\d{8,10}:AA[\w-]{32,}/],
  // Teams' tools
  ["n_api", /lin_api_\w{30,}/],
  ["ntn_", /ntn_[A-Za-z0-9]{40,}/],
  ["figd", /figd_[\w-]{40,}/],
  ["PMAK", /PMAK-[\da-f]{24}-[\da-f]{34}/],
  ["sntry", /sntry[su]_[\w+/=]{40,}/],
  ["glc_ glsa", /glc_[A-Za-z0-9+/]{32,}={0,2}|glsa_\w{40,}/],
  ["NRAK", /NRAK-[A-Z0-9]{27}/],
  ["sqp_ squ_ sqa_ phx_ bkua", /(?:sq[pua]|phx|bkua)_[A-Za-z0-9]{40,}/],
  ["CCIPAT CFPAT", /(?:CCIPAT_|CFPAT-)[\w-]{40,}/],
  // A signed JSON web token, and a private key in Base64
  [
    "eyJ",
    /(?:sk\.)?eyJ[A-Za-z0-9]{8,}(?:[_-][A-Za-z0-9]+){0,4}\.eyJ[\w-]{8,}\.[\w-]{8,}|sk\.eyJ[\w-]{20,400}\.[\w-]{20,}/,
  ],
  ["LS0t", /LS0tLS1CRUdJTi(?=[A-Za-z0-9]{0,16}(?:UFJJVkFURS|BSSVZBVEUg|QUklWQVRF))[A-Za-z0-9+/]{60,}={0,2}/],
];

/** These begin as ordinary words and names do, so what follows has to look random. */
export const TOKENS_WITH_COMMON_CUES: readonly Token[] = [
  ["sk-", /sk-(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}/],
  ["key-", /key-[\da-f]{32}\b/],
  ["-us", /[\da-f]{32}-us\d{1,2}\b/],
  ["re_", /re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b/],
  ["pat-", /pat-(?:na|eu)\d-[\da-f-]{36}/],
  ["ret_", /secret_[A-Za-z0-9]{43}\b/],
  ["EAAA EAAB EAAC EAAG", /EAA[ABCG][A-Za-z0-9]{60,}(?![\w+/=-])/],
];
