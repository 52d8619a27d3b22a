import type { Provider } from "./providers.ts";

type OneOrMore<T> = T | readonly T[];
type Encoding = "hex" | "base64" | "base64url";
type JsonType = "string" | "number" | "boolean" | "object" | "array";

/** Of several headers or pointers, the first that is present counts. */
interface Place {
  header?: OneOrMore<string>;
  pointer?: OneOrMore<string>;
}

/** How a sender signs, with the same keys as in the Worker. See docs/custom-schemes.md. */
export interface Scheme {
  /** A preset that supplies every top-level key not given here. */
  extends?: Exclude<Provider, "custom">;
  algorithm?: "hmac-sha256";
  /** How the secret becomes a key. */
  key?: OneOrMore<"text" | Encoding>;
  /** Dropped from the secret before it is decoded. */
  key_prefix?: string;
  /** The bytes that are signed, such as `"{timestamp}.{body}"`. */
  signed?: string;
  signature?: {
    header: OneOrMore<string>;
    encoding: Encoding;
    prefix?: string;
    separator?: string;
    multiple?: boolean;
  };
  timestamp?: {
    header?: OneOrMore<string>;
    prefix?: string;
    pointer?: string;
    unit?: "s" | "ms";
    tolerance?: number;
    past_tolerance?: number;
  };
  id?: Place;
  type?: Place;
  subject?: OneOrMore<string>;
  envelope?: {
    required?: Readonly<Record<string, JsonType>>;
    optional?: Readonly<Record<string, JsonType>>;
    except_types?: readonly string[];
  };
  dedupe?: "id" | "body" | "off";
  max_body?: number;
  accepted_status?: 200 | 204;
  descriptive_headers?: readonly string[];
  hookward_labels?: boolean;
}
