import { candidatesText, type Step } from "../src/steps";
import { send } from "./host";
import { Icon } from "./parts";

export function NextStep({ step }: { step: Step }) {
  return (
    <p class="next-step">
      <button type="button" title={step.detail} onClick={() => send({ kind: "takeStep", step })}>
        <Icon name="play" /> {step.title}
      </button>
      <span class="muted">{candidatesText(step)}</span>
    </p>
  );
}
