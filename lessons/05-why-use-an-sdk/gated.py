import jwt
from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import (
    get_access_token,
)
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from pydantic import AnyHttpUrl

ISSUER = "https://auth.example"
RESOURCE = "http://localhost:3000/mcp"
# The pretend issuer's. A real issuer publishes a public key.
KEY = jwt.Key.load("workbook-pretend-issuer-key", "HS256")


class Verifier:
    async def verify_token(
        self, token: str
    ) -> AccessToken | None:
        try:
            claims = jwt.decode(
                token,
                KEY,
                algorithms=["HS256"],
                issuer=ISSUER,
                options={
                    "require": ["exp", "aud", "sub", "client_id"],
                    # Left to validate_token_resource, below.
                    "verify_aud": False,
                },
            )
        except jwt.InvalidTokenError:
            return None
        return AccessToken(
            token=token,
            subject=claims["sub"],
            client_id=claims["client_id"],
            scopes=claims.get("scope", "").split(),
            expires_at=claims["exp"],
            resource=claims["aud"],
        )


mcp = MCPServer(
    "whoami",
    token_verifier=Verifier(),
    auth=AuthSettings(
        # AnyHttpUrl would add a slash to the issuer's name.
        issuer_url=ISSUER,  # type: ignore[arg-type]
        resource_server_url=AnyHttpUrl(RESOURCE),
        validate_token_resource=True,
    ),
)


@mcp.tool()
async def whoami() -> str:
    """Say who is calling"""
    token = get_access_token()
    if token is None:
        return "Nobody that I know"
    # `client_id` names the app, which many users share.
    return (
        f"User {token.subject}, "
        f"through the client {token.client_id}, "
        f"with a token for {token.resource}"
    )


if __name__ == "__main__":
    mcp.run()
