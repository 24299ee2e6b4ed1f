//! Telling a file's language from its text.

use mcp_workbook::sandbox::Language;

#[test]
fn python_is_known_however_it_begins() {
    for head in ["", "\u{feff}", "# const x\r\n\r\n", "import sys; sys.path.insert(0, \".\")\n", "import os  # it's\n"]
    {
        assert_eq!(Language::of(&format!("{head}from mcp.server import MCPServer\n")), Language::Python, "{head}");
    }
    assert_eq!(Language::of("\"\"\"\nexport it\n\"\"\"\n"), Language::Python);
}

#[test]
fn typescript_is_never_taken_for_python_while_it_is_typed() {
    for file in
        ["import z from 'zod';\nconst a = `\ndef x():\n`;", include_str!("../../lessons/pages/playground/v2.ts")]
    {
        for (end, _) in file.char_indices() {
            assert_eq!(Language::of(&file[..end]), Language::TypeScript, "{}", &file[..end]);
        }
    }
}
