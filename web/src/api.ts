import { useEffect, useRef, useState } from "preact/hooks";
import { remembered, Store, useStore } from "./store";
import type { Who } from "./types";

export const token = remembered("token");
export const who = new Store<Who | null>(null);
/** Goes up whenever the graph has changed. */
export const changes = new Store(0);
/** Goes up whenever the server has asked who is calling. */
export const refusals = new Store(0);

export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export async function request(path: string, init: RequestInit = {}, secret = token.value): Promise<Response> {
  let response: Response;
  try {
    response = await fetch(path, { ...init, headers: secret ? { Authorization: `Bearer ${secret}` } : {} });
  } catch {
    throw new Failure("unavailable", "the server does not answer; is it still running?");
  }
  if (response.ok) return response;
  const said = await response.json().catch(() => ({ message: `the server answered ${response.status}` }));
  if (response.status === 401 && path !== "whoami") refusals.set(refusals.value + 1);
  throw new Failure(said.error, said.message);
}

export async function call<T>(operation: string, args: object = {}): Promise<T> {
  return (await request(`api/${operation}`, { method: "POST", body: JSON.stringify(args) })).json();
}

export async function write<T>(operation: string, args: object): Promise<T> {
  const result = await call<T>(operation, args);
  changes.set(changes.value + 1);
  return result;
}

export const mayWrite = () => who.value !== null && who.value.role !== "reader";

export interface Answer<T> {
  value?: T;
  error?: Failure;
  /** Whether it answers an earlier question than the present one. */
  behind?: boolean;
  question?: string;
}

/**
 * Keeps the answer to a read current, as its arguments and the graph change. With `null` it asks nothing.
 * One request is under way at a time, so fast typing needs no delay and builds no queue.
 */
export function useAnswer<T>(operation: string, args: object | null = {}): Answer<T> {
  const question = args && JSON.stringify([operation, args]);
  const version = useStore(changes);
  const [answer, setAnswer] = useState<Answer<T> & { text?: string }>({});
  const asking = useRef({ busy: false, next: null as string | null }).current;

  useEffect(() => {
    asking.next = question;
    if (!question) setAnswer({});
    if (asking.busy) return;
    asking.busy = true;
    void (async () => {
      while (asking.next) {
        const asked = asking.next;
        asking.next = null;
        try {
          const value = await call<T>(...(JSON.parse(asked) as [string, object]));
          const text = JSON.stringify(value);
          setAnswer((old) => ({ question: asked, text, value: old.text === text ? old.value : value }));
        } catch (error) {
          setAnswer((old) => ({
            ...(old.question === asked && (error as Failure).code === "unavailable" && old),
            question: asked,
            error: error as Failure,
          }));
        }
      }
      asking.busy = false;
    })();
  }, [question, version, asking]);

  return question ? { ...answer, behind: answer.question !== question } : {};
}
