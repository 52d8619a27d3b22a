import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./controls.tsx";

interface DialogProps {
  title: ComponentChildren;
  kind?: "modal" | "drawer";
  onClose(): void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. The browser traps the focus and hands it back. */
export function Dialog({ title, kind = "modal", onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={kind}
      aria-labelledby={titleId}
      onCancel={onClose}
      // Only the backdrop is the dialog itself; its contents fill the rest.
      onPointerDown={(event) => kind === "drawer" && event.target === dialog.current && onClose()}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <Button kind="quiet" icon="close" label="Close" onClick={onClose} />
      </header>
      <div class="stack">{children}</div>
    </dialog>
  );
}
