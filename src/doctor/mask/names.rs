//! What a name, or the start of a value, says about being secret.

#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    /// Even a plain word is secret.
    Password,
    /// The value is secret, unless it reads as the rest of a sentence.
    Token,
    /// The value is secret if it looks random.
    Doubtful,
    Authorization,
    Cookie,
}

/// The ends of names, in lower case and without `_` and `-`. The first that fits decides.
const ENDINGS: [(&str, Option<Name>); 35] = [
    ("progresstoken", None),
    ("pagetoken", None),
    ("nexttoken", None),
    ("continuationtoken", None),
    ("publickey", None),
    ("authorization", Some(Name::Authorization)),
    ("cookie", Some(Name::Cookie)),
    ("password", Some(Name::Password)),
    ("passwd", Some(Name::Password)),
    ("passphrase", Some(Name::Password)),
    ("passcode", Some(Name::Password)),
    ("mnemonic", Some(Name::Password)),
    ("seedphrase", Some(Name::Password)),
    ("token", Some(Name::Token)),
    ("secret", Some(Name::Token)),
    ("credential", Some(Name::Token)),
    ("credentials", Some(Name::Token)),
    ("codeverifier", Some(Name::Token)),
    ("clientassertion", Some(Name::Token)),
    ("apikey", Some(Name::Token)),
    ("appkey", Some(Name::Token)),
    ("authkey", Some(Name::Token)),
    ("accesskey", Some(Name::Token)),
    ("accountkey", Some(Name::Token)),
    ("encryptionkey", Some(Name::Token)),
    ("licensekey", Some(Name::Token)),
    ("masterkey", Some(Name::Token)),
    ("privatekey", Some(Name::Token)),
    ("secretkey", Some(Name::Token)),
    ("signingkey", Some(Name::Token)),
    ("subscriptionkey", Some(Name::Token)),
    ("keydata", Some(Name::Token)),
    ("appid", Some(Name::Doubtful)),
    ("signature", Some(Name::Doubtful)),
    ("jwt", Some(Name::Token)),
];
/// These count only as the whole last part of a name, since other words end in them too.
const LAST_PARTS: [(&str, Name); 10] = [
    ("pass", Name::Password),
    ("pwd", Name::Password),
    ("pw", Name::Password),
    ("pat", Name::Token),
    ("auth", Name::Doubtful),
    ("code", Name::Doubtful),
    ("creds", Name::Doubtful),
    ("key", Name::Doubtful),
    ("keys", Name::Doubtful),
    ("sig", Name::Doubtful),
];
/// Anywhere else in a name, as in `SECRET_KEY_BASE`, these make it doubtful.
const INNER_PARTS: [&[u8]; 5] = [b"secret", b"password", b"token", b"apikey", b"credential"];
const MAX_NAME_BYTES: usize = 80;

/// How the keys of well-known services begin.
const KEY_PREFIXES: [&str; 47] = [
    "AIza",
    "AKIA",
    "ASIA",
    "ATATT",
    "GOCSPX-",
    "SG.",
    "ctx7sk-",
    "dapi",
    "dop_v1_",
    "fc-",
    "figd_",
    "gho_",
    "ghp_",
    "ghr_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "glsa_",
    "gsk_",
    "hf_",
    "hvs.",
    "lin_api_",
    "npm_",
    "ntn_",
    "pcsk_",
    "pplx-",
    "pypi-",
    "r8_",
    "rk_live_",
    "rk_test_",
    "sb_secret_",
    "sbp_",
    "shpat_",
    "sk-",
    "sk_live_",
    "sk_test_",
    "sntrys_",
    "sntryu_",
    "tvly-",
    "whsec_",
    "xai-",
    "xapp-",
    "xoxb-",
    "xoxc-",
    "xoxp-",
    "ya29.",
];
/// Addresses in which the rest of the path is the secret.
pub const SECRET_PATHS: [&str; 4] =
    ["hooks.slack.com/services/", "discord.com/api/webhooks/", "mcp.zapier.com/api/mcp/s/", "api.telegram.org/bot"];

/// The length of the well-known prefix that `text` starts with.
pub fn key_prefix(text: &[u8]) -> Option<usize> {
    let first = *text.first()?;
    let fits = |prefix: &&&str| prefix.as_bytes()[0] == first && text.starts_with(prefix.as_bytes());
    KEY_PREFIXES.iter().find(fits).map(|prefix| prefix.len())
}

/// It is asked about most words of a log, so it allocates nothing and compares single letters first.
pub fn classify(word: &[u8]) -> Option<Name> {
    if word.len() > MAX_NAME_BYTES {
        return None;
    }
    let mut letters = [0; MAX_NAME_BYTES];
    let mut length = 0;
    for byte in word {
        if byte.is_ascii_alphanumeric() {
            letters[length] = byte.to_ascii_lowercase();
            length += 1;
        }
    }
    let joined = &letters[..length];
    let last_letter = *joined.last()?;
    for (ending, name) in &ENDINGS {
        if ending.as_bytes()[ending.len() - 1] == last_letter && joined.ends_with(ending.as_bytes()) {
            return *name;
        }
    }
    let last = last_part(word);
    match LAST_PARTS.iter().find(|(part, _)| part.as_bytes().eq_ignore_ascii_case(last)) {
        // A variable such as `OPENWEATHER_KEY` is hardly ever anything else.
        Some(_) if word.ends_with(b"_KEY") => Some(Name::Token),
        Some((_, name)) => Some(*name),
        None => has_inner_part(joined).then_some(Name::Doubtful),
    }
}

fn has_inner_part(mut letters: &[u8]) -> bool {
    // No part is shorter than five letters.
    while let [first, second, _, _, _, ..] = letters {
        for part in INNER_PARTS {
            if part[0] == *first && part[1] == *second && letters.starts_with(part) {
                return true;
            }
        }
        letters = &letters[1..];
    }
    false
}

/// `Key` in `shopKey`, `SHOP_KEY` and `shop-key`.
fn last_part(word: &[u8]) -> &[u8] {
    let starts_part = |at: &usize| {
        let before = word[at - 1];
        !before.is_ascii_alphanumeric() || (word[*at].is_ascii_uppercase() && before.is_ascii_lowercase())
    };
    &word[(1..word.len()).rfind(starts_part).unwrap_or(0)..]
}
