// The file that the user is working on. Unlike the active editor, it survives a click into a webview.
import * as vscode from "vscode";

export class CurrentFile implements vscode.Disposable {
  editor = vscode.window.activeTextEditor;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(() => this.update()),
    vscode.window.onDidChangeVisibleTextEditors(() => this.update()),
  );

  dispose(): void {
    this.listeners.dispose();
    this.changes.dispose();
  }

  private update(): void {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    // The Output panel counts as an editor too, but has no column.
    const editor = [activeTextEditor, this.editor, ...visibleTextEditors].find(
      (candidate) => candidate?.viewColumn !== undefined && visibleTextEditors.includes(candidate),
    );
    if (editor === this.editor) return;
    this.editor = editor;
    this.changes.fire();
  }
}
