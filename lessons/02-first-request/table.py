from mcp.server import MCPServer

mcp = MCPServer("front-desk", version="0.1.0")


# Ask for the number of guests, and use it in the answer.
@mcp.tool()
def book_table(name: str) -> str:
    """Book a table in the restaurant"""
    return f"Table for 2, booked for {name}"


if __name__ == "__main__":
    mcp.run()
