from enum import StrEnum

from mcp.server import MCPServer

mcp = MCPServer("demo")


class Language(StrEnum):
    FRENCH = "fr"
    ENGLISH = "en"


GREETINGS = {
    Language.ENGLISH: "Hello",
    Language.FRENCH: "Bonjour",
}


@mcp.tool()
def greet(
    name: str, language: Language = Language.ENGLISH
) -> str:
    """Greet a person in English or French"""
    return f"{GREETINGS[language]}, {name}!"


if __name__ == "__main__":
    mcp.run()
