// For the checks: gets a token for each set of claims, through
// the pretend issuer's back door.
import '@modelcontextprotocol/client';

export async function main(input: Record<string, object> | null) {
  const tokens: Record<string, string> = {};
  for (const [name, claims] of Object.entries(input ?? {})) {
    const response = await fetch(
      'https://login.example/test-token',
      { method: 'POST', body: JSON.stringify(claims) },
    );
    tokens[name] = `Bearer ${await response.text()}`;
  }
  return tokens;
}
